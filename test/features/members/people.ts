import { onTestFinished, vi } from 'vitest';
import type { Client } from '../../../src/client/client.ts';
import type { TestGateway } from '../../support/gateway.ts';

export const PASSWORD = 'correct horse battery';
export const HOUR = 3_600_000;
let count = 0;

export const secretOf = (link: { url: string }) => new URL(link.url).hash.slice(1);

export function invite(admin: Client, role: 'admin' | 'member' = 'member') {
  return admin.call('POST /api/v1/invitations', { body: { role } });
}

export async function useLink(gateway: TestGateway, link: { url: string }, answer = {}) {
  const body = { secret: secretOf(link), ...answer };
  return gateway.clientFor((await gateway.clientFor().call('POST /api/v1/links/use', { body })).token);
}

export async function signIn(gateway: TestGateway, email: string, password = PASSWORD) {
  return gateway.clientFor(
    (await gateway.clientFor().call('POST /api/v1/sign-in', { body: { email, password } })).token,
  );
}

/** A person who accepted an invitation, signed in to the console. */
export async function newcomer(gateway: TestGateway, role: 'admin' | 'member' = 'member', admin = gateway.owner) {
  const email = `person-${++count}@example.com`;
  const client = await useLink(gateway, await invite(admin, role), { email, password: PASSWORD });
  const { member, workspace } = await client.call('GET /api/v1/me');
  return { ...member, email, client, workspace };
}

export function linkFor(by: Client, id: string, body = {}) {
  return by.call('POST /api/v1/members/{id}/links', { id, body });
}

/** Moves the clock on and stops it, for the gateway too, until the test ends. */
export function later(ms: number) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => void vi.useRealTimers());
}
