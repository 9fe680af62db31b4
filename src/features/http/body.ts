import type { IncomingMessage } from 'node:http';
import { KeyporterError } from '../../contract/errors.ts';

/** Reads a request's body, and refuses it as soon as it is known to be over the limit. */
export async function readBytes(incoming: IncomingMessage, limit: number): Promise<Buffer> {
  if (Number(incoming.headers['content-length']) > limit) throw tooLarge(limit);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

export function tooLarge(limit: number): KeyporterError {
  return new KeyporterError('request_too_large', `The request is over the limit of ${limit / 2 ** 20} MB. Send less.`);
}

/** An empty body is an empty object. The parser's own message is dropped, as it quotes the body. */
export function parseJson(bytes: Buffer): unknown {
  const text = new TextDecoder().decode(bytes);
  try {
    return JSON.parse(text || '{}');
  } catch {
    throw new KeyporterError('invalid_request', 'The body is not valid JSON. Check its quotes and commas.');
  }
}
