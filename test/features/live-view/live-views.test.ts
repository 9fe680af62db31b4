import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import type { Client } from '../../../src/client/client.ts';
import type { LiveInput } from '../../../src/contract/api/requests.ts';
import { LIVE_LIMITS } from '../../../src/features/live-view/limits.ts';
import { evaluate } from '../../support/browser.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { LOGIN, startPortal } from '../../support/portal.ts';
import { startGuardedSite } from './site.ts';
import { closeViewsAfter, eventually, refusalOf, show } from './support.ts';

const gateway = useGateway();
beforeEach(() => closeViewsAfter(gateway));

async function openOn(url: string, by = gateway.owner, more = {}) {
  const site = await by.call('POST /api/v1/sites', { body: { url, ...more } });
  return by.call('POST /api/v1/sites/{id}/live-view', { id: site.id });
}

const send = (id: string, events: LiveInput[] = [], by: Client = gateway.owner) =>
  by.call('POST /api/v1/live-views/{id}/input', { id, body: { events } });

/** Reads a view's stream, and gives all of it once it has ended. */
async function watch(id: string, by = gateway.owner) {
  const { body } = await by.call('GET /api/v1/live-views/{id}/stream', { id });
  const seen = { text: '' };
  const ended = (async () => {
    for await (const chunk of body) seen.text += Buffer.from(chunk).toString();
    return seen.text;
  })();
  await eventually(() => expect(seen.text).toContain('event: frame'));
  return { ended };
}

test("a view is its opener's alone, even on a shared site", async () => {
  const portal = await using(startPortal());
  const { id, site } = await openOn(portal.url, gateway.owner, { shared: true });
  const { client } = await gateway.addPerson('admin');
  const tries = [
    client.call('GET /api/v1/live-views/{id}/stream', { id }),
    send(id, [], client),
    client.call('POST /api/v1/live-views/{id}/origins', { id, body: { origin: 'https://a.test' } }),
    client.call('POST /api/v1/live-views/{id}/stored-login', { id }),
    client.call('POST /api/v1/live-views/{id}/save', { id }),
    client.call('DELETE /api/v1/live-views/{id}', { id }),
  ];
  expect(await Promise.all(tries.map(codeOf))).toEqual(Array(6).fill('not_found'));
  expect((await gateway.owner.call('POST /api/v1/sites/{id}/live-view', site)).id).toBe(id);
  const member = await gateway.addPerson('member');
  expect(await codeOf(member.client.call('POST /api/v1/sites/{id}/live-view', site))).toBe('forbidden');
});

test("an admin cannot have another member's stored password typed into their view", async () => {
  const portal = await using(startPortal());
  const { site } = await gateway.connect({ url: portal.url, shared: true, login: LOGIN });
  const { client } = await gateway.addPerson('admin');
  const view = await client.call('POST /api/v1/sites/{id}/live-view', site);
  expect(await codeOf(client.call('POST /api/v1/live-views/{id}/stored-login', view))).toBe('forbidden');
  expect(portal.state.signIns).toBe(0);
});

test('it starts signed out, and saving it so leaves the good session alone', async () => {
  const portal = await using(startPortal());
  const { site, read } = await gateway.connect({ url: `${portal.url}/home` });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const { id } = await gateway.owner.call('POST /api/v1/sites/{id}/live-view', site);
  expect(await codeOf(gateway.owner.call('POST /api/v1/live-views/{id}/save', { id }))).toBe('session_rejected');
  expect(await read(`${portal.url}/home`)).toContain('Private text');
});

test('revoking the site closes it, and ending the token ends its stream', async () => {
  const portal = await using(startPortal());
  const person = await gateway.addPerson('member');
  const first = await openOn(portal.url, person.client);
  const revoked = await watch(first.id, person.client);
  await person.client.call('POST /api/v1/sites/{id}/revoke', first.site);
  expect(await revoked.ended).toContain('event: closed');

  const signedOut = await watch((await openOn(portal.url, person.client)).id, person.client);
  await gateway.parts.db.deleteFrom('tokens').where('memberId', '=', person.id).execute();
  expect(await signedOut.ended).not.toContain('event: closed');
});

test('views are bounded in number, and a held page that nobody came to gives way', async () => {
  const portal = await using(startPortal());
  const guarded = await using(startGuardedSite('code'));
  const { read } = await gateway.connect({ url: guarded.url, login: LOGIN });
  const { id } = await refusalOf(read(guarded.url));
  for (let count = 0; count < LIVE_LIMITS.perMember; count++) await openOn(portal.url);
  expect(await codeOf(openOn(portal.url))).toBe('browser_busy');
  await eventually(async () => expect(await show(gateway.owner, id)).toMatchObject({ status: 'open', held: false }));
  await eventually(() => expect(gateway.parts.browsers.counts.open).toBe(LIVE_LIMITS.perMember));
});

test.each([
  ['nobody watches it', false, LIVE_LIMITS.heldMs],
  ['it is watched', true, LIVE_LIMITS.longestMs],
])('a view is bounded in time when %s', async (_name, watched, limitMs) => {
  const { id } = await openOn((await using(startPortal())).url);
  if (watched) await watch(id);
  const now = performance.now.bind(performance);
  const later = vi.spyOn(performance, 'now').mockImplementation(() => now() + limitMs + 1000);
  onTestFinished(() => later.mockRestore());
  await eventually(async () => expect(await codeOf(send(id))).toBe('not_found'));
});

test('what a person copies does not reach the clipboard that agents share', async () => {
  const portal = await using(startPortal());
  const { id } = await openOn(`${portal.url}/login`);
  const keys = (...all: string[]) => all.map((key) => ({ type: 'key' as const, key }));
  await send(id, [...keys('Tab'), { type: 'text', text: 'private words' }, ...keys('Control+a', 'Control+c')]);
  const { member } = await gateway.owner.call('GET /api/v1/me');
  const { tab } = gateway.parts.live.find({ ...member, workspaceId: '', owner: 1 }, id).page.browser;
  await tab.keyboard.press('End');
  await tab.keyboard.press('Control+v');
  expect(await evaluate(tab.mainFrame, 'document.forms[0].user.value')).toBe('private words');
});

test("a view in another workspace, on a site with the same username, does not hold up this one's sign-in", async () => {
  const portal = await using(startPortal());
  const url = `${portal.url}/home`;
  const outsider = await gateway.addPerson('outsider');
  await openOn(url, outsider.client, { login: { ...LOGIN, password: 'a guess' } });
  const { read } = await gateway.connect({ url, login: LOGIN });
  expect(await read(url)).toContain('Private text');
});
