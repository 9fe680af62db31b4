import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Client } from '../client/client.ts';
import type { FileSummary } from '../contract/api/files.ts';
import { KeyporterError } from '../contract/errors.ts';
import { sizeInWords } from '../contract/file-name.ts';
import { LIMITS } from '../contract/limits.ts';
import { readInput } from './files.ts';

export const FILE_ID = /^file_[\da-f]{16}$/;
export const MASKED_FILE = 'Warning: this is not the original. Secrets or personal details are masked in it.';

/** Stores a file of this machine in the gateway. */
export async function putFile(
  client: Client,
  path: string,
  { name, agent, run }: { name?: string; agent?: string; run?: string } = {},
): Promise<FileSummary> {
  if (path === '-' && name === undefined)
    throw new KeyporterError('invalid_request', 'A file from standard input needs a name. Add --name NAME.');
  if (((await stat(path).catch(() => undefined))?.size ?? 0) > LIMITS.fileBytes) {
    const detail = `The file is over the limit of ${sizeInWords(LIMITS.fileBytes)}. Compress or split it.`;
    throw new KeyporterError('request_too_large', detail);
  }
  const query = { name: name ?? basename(path), agent, run };
  return client.call('PUT /api/v1/files', { query, body: await readInput(path) });
}
