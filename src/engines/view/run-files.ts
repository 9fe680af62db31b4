import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';

const MOST_FILES = 200;

export interface RunFile {
  name: string;
  bytes: Uint8Array;
}

/** A run's downloads, in memory. They are the only files that an agent can upload. */
export class RunFiles {
  readonly #files = new Map<string, RunFile>();
  readonly #mostBytes: number;
  #bytes = 0;
  #count = 0;

  constructor(mostBytes: number = 2 * LIMITS.responseBytes) {
    this.#mostBytes = mostBytes;
  }

  /** Keeps a file and gives its handle. The oldest files make room for it. */
  add(file: RunFile): string {
    this.#bytes += file.bytes.length;
    for (const [handle, oldest] of this.#files) {
      if (this.#bytes <= this.#mostBytes && this.#files.size < MOST_FILES) break;
      this.#files.delete(handle);
      this.#bytes -= oldest.bytes.length;
    }
    const handle = `file${++this.#count}`;
    this.#files.set(handle, file);
    return handle;
  }

  get(handle: string): RunFile {
    const file = this.#files.get(handle);
    if (file) return file;
    const held = [...this.#files.keys()].join(', ') || 'none';
    throw new KeyporterError(
      'not_found',
      `Only this run's downloads can be uploaded, by handle. It holds: ${held}. Download the file first.`,
    );
  }
}
