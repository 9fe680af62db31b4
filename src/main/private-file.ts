import { closeSync, fsyncSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Writes a file that only this OS user can read. After a crash it is there whole, or as it was before. */
export function writePrivateFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.new`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, path);
  if (process.platform === 'win32') return;
  const folder = openSync(dirname(path), 'r');
  fsyncSync(folder);
  closeSync(folder);
}

/** Deletes what a process that was killed while writing this file has left beside it. */
export function removeDrafts(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    if (/^(.*)\.\d+\.new$/.exec(name)?.[1] === basename(path)) rmSync(join(dirname(path), name));
  }
}
