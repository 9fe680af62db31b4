import { KeyporterError } from '../../src/contract/errors.ts';
import type { KeptFile, RunFile, RunFiles } from '../../src/engines/view/run-files.ts';

/** For a view without a gateway. test/features/files has the real store. */
export function filesInMemory(): RunFiles {
  const files: (KeptFile & RunFile)[] = [];
  return {
    async keep(file) {
      const kept = { ...file, handle: `file${files.length + 1}`, size: file.bytes.length, isMasked: false };
      files.push(kept);
      return kept;
    },
    async open(wanted) {
      const file = files.find(({ handle }) => handle === wanted);
      if (!file) throw new KeyporterError('not_found', 'This run has no such file.');
      return file;
    },
  };
}
