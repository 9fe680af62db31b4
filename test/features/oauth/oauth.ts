import { createHash } from 'node:crypto';
import type { Client } from '../../../src/client/client.ts';
import type { TestGateway } from '../../support/gateway.ts';

export const REDIRECT = 'https://client.example.com/callback';
export const VERIFIER = 'v'.repeat(43);

export async function post(gateway: TestGateway, path: string, body: string | URLSearchParams, headers = {}) {
  const response = await fetch(`${gateway.url}/oauth/${path}`, { method: 'POST', body, headers });
  return { status: response.status, ...((await response.json()) as object) } as Record<string, string> & {
    status: number;
  };
}

export function register(gateway: TestGateway, metadata = {}) {
  return post(
    gateway,
    'register',
    JSON.stringify({ client_name: 'Test client', redirect_uris: [REDIRECT], ...metadata }),
  );
}

/** The query string of a sound authorization request, with some parameters replaced. */
export function requestOf(gateway: TestGateway, clientId: unknown, more = {}) {
  return new URLSearchParams({
    response_type: 'code',
    client_id: String(clientId),
    redirect_uri: REDIRECT,
    code_challenge: createHash('sha256').update(VERIFIER).digest('base64url'),
    code_challenge_method: 'S256',
    resource: `${gateway.url}/mcp`,
    state: 'a b&c',
    ...more,
  }).toString();
}

export async function consent(by: Client, request: string, agent: string | null) {
  return new URL((await by.call('POST /api/v1/consent', { body: { request, agent } })).redirect);
}
