import { createReadStream, createWriteStream, rmSync } from 'node:fs';
import { rename, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  ENOSPC: 'the disk is full',
};
const TOO_LARGE = `The input is over ${LIMITS.importBytes >> 20} MB. Export less.`;

/** The bytes of a file, or of standard input for `-`. */
export async function readInput(file: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > LIMITS.importBytes) throw new KeyporterError('request_too_large', TOO_LARGE);
      chunks.push(chunk);
    }
  } catch (error) {
    // The argument is not repeated: it may be a cookie that was pasted in place of a path.
    throw fileFailure(error, 'The file cannot be read', 'Check its path, or give - and pipe the content in');
  }
  return Buffer.concat(chunks);
}

/** Writes a file that only this user can read. It appears whole or not at all. */
export async function saveFile(file: string, content: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<number> {
  if ((await stat(file).catch(() => undefined))?.isFile() === false) {
    throw new KeyporterError('invalid_request', `${file} is a folder or a device. Name a file to write.`);
  }
  const part = `${file}.${process.pid}.part`;
  const removePart = (): void => rmSync(part, { force: true });
  const interrupt = (signal: NodeJS.Signals): void => {
    removePart();
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  const output = createWriteStream(part, { flags: 'wx', mode: 0o600, flush: true });
  try {
    await pipeline(content, output);
    await rename(part, file);
    return output.bytesWritten;
  } catch (error) {
    if (!output.closed) await new Promise<void>((resolve) => output.once('close', resolve));
    removePart();
    throw fileFailure(error, `${file} cannot be written`, 'Choose another place');
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

function fileFailure(error: unknown, what: string, nextStep: string): unknown {
  const { code = '', syscall } = error as NodeJS.ErrnoException;
  return syscall ? new KeyporterError('invalid_request', `${what}: ${REASONS[code] ?? code}. ${nextStep}.`) : error;
}
