import { expect, test, vi } from 'vitest';
import { openSnapshot } from '../../../src/core/store/snapshot.ts';
import { using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { connectPortal, sealedRows } from './support.ts';

const SOON = { timeout: 20_000 };

/** A workspace with a site whose session has had several versions, all of which the disk has seen. */
async function usedSite() {
  const gateway = await using(startTestGateway());
  const person = await gateway.addPerson('outsider');
  const { site, portal, read } = await connectPortal(gateway, person.client);
  const traces = new Set<string>();
  for (let turn = 0; turn < 3; turn++) {
    await read(`${portal.url}/turn`);
    for (const { id, sealed } of await sealedRows(gateway)) if (id === site.id) traces.add(sealed.slice(-24));
  }
  const left = () => {
    const stored = gateway.storedText();
    return [...traces].filter((trace) => stored.includes(trace));
  };
  expect(left().length).toBeGreaterThan(1);
  return { gateway, person, site, left, traces };
}

test.each(['DELETE /api/v1/sites/{id}', 'POST /api/v1/sites/{id}/revoke'] as const)(
  '%s leaves no version of a secret on the disk',
  async (operation) => {
    const { person, site, left } = await usedSite();
    await person.client.call(operation, { id: site.id });
    expect(left()).toEqual([]);
  },
);

test('a deleted workspace leaves the disk with its key, and its sessions leave memory', async () => {
  const { gateway, person, site, left, traces } = await usedSite();
  const { db, keyring } = gateway.parts;
  const { workspaceId } = person;
  const key = await db
    .selectFrom('dataKeys')
    .selectAll()
    .where('workspaceId', '=', workspaceId)
    .executeTakeFirstOrThrow();
  traces.add(key.sealed.slice(-24));
  const login = await db.selectFrom('logins').selectAll().executeTakeFirstOrThrow();
  const held = () => gateway.parts.sessions.ofSite({ id: site.id, workspaceId }).current;
  expect(held()).toBeDefined();
  await gateway.owner.call('DELETE /api/v1/workspaces/{id}', { id: workspaceId });
  expect(left()).toEqual([]);
  await vi.waitFor(() => expect(held()).toBeUndefined(), SOON);
  await vi.waitFor(() => expect(keyring.unseal('logins', login)).rejects.toThrow(/does not open/), SOON);
});

test('what is deleted during a backup leaves the disk after it', async () => {
  const { gateway, person, site, left } = await usedSite();
  const snapshot = await openSnapshot(gateway.parts.db);
  await snapshot.db.selectFrom('sites').selectAll().execute();
  await person.client.call('DELETE /api/v1/sites/{id}', { id: site.id });
  await snapshot.close();
  await vi.waitFor(() => expect(left()).toEqual([]), SOON);
});
