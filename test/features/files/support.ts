import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Client } from '../../../src/client/client.ts';

export const digest = (bytes: string | Uint8Array) => createHash('sha256').update(bytes).digest('hex');

export const handleIn = (text: string) => /file\d+/.exec(text)?.[0] ?? `no handle in: ${text}`;

export const contentOf = async (member: Client, id: string) =>
  buffer((await member.call('GET /api/v1/files/{id}/content', { id })).body);

/** The newest of an agent's files with this handle. */
export const fileOf = async (member: Client, agent: string, handle: string) =>
  (await member.call('GET /api/v1/files', { query: { agent, handle } }))[0];

export const give = (member: Client, name: string, body: string | Uint8Array, to = {}) =>
  member.call('PUT /api/v1/files', { query: { name, ...to }, body: Buffer.from(body) });

export const sending =
  (type: string, body: string | Uint8Array, disposition?: string) => (_: unknown, response: ServerResponse) =>
    response
      .writeHead(200, { 'content-type': type, ...(disposition && { 'content-disposition': disposition }) })
      .end(body);

export const messageOf = (call: Promise<unknown>) =>
  call.then(
    () => 'not refused',
    (error) => `${error.code}: ${error.message}`,
  );
