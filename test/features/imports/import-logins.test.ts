import { expect, test } from 'vitest';
import { AMY, BOB, startAccountsSite } from '../../support/accounts-site.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';

const gateway = useGateway();

/** Imports every row that is listed. */
async function importAll(header: string, ...rows: string[]) {
  const body = Buffer.from([header, ...rows].join('\n'));
  const listed = await gateway.owner.call('POST /api/v1/login-imports', { body });
  const query = { lines: listed.logins.map(({ line }) => line).join(',') };
  const report = await gateway.owner.call('POST /api/v1/login-imports', { body, query });
  return { ...report, outcomes: report.logins.map(({ outcome }) => outcome) };
}

const PLAIN = 'url,username,password';

test.each([
  ['timePasswordChanged', '1700000000000', '1600000000000', ['added', 'skipped']],
  ['modifyTime', '1600000000', '1700000000', ['skipped', 'added']],
  ['Last Modified', '2021-03-01T10:00:00Z', '2024-01-02T10:00:00Z', ['skipped', 'added']],
  ['Last Modified', '1/2/2024', '2/1/2024', ['failed', 'failed']],
  ['Last Modified', '2024-01-02T10:00:00Z', '2024-01-02T10:00:00Z', ['failed', 'failed']],
  ['note', '', '', ['failed', 'failed']],
])('two passwords for one account, with %s %s and %s', async (column, first, second, expected) => {
  const host = `${crypto.randomUUID()}.test`;
  const rows = [`https://${host}/,amy,one,${first}`, `https://www.${host}/login,Amy,two,${second}`];
  expect((await importAll(`${PLAIN},${column}`, ...rows)).outcomes).toEqual(expected);
});

test("what lies in a manager's trash or archive is counted, and not listed", async () => {
  const folders = [
    'Root/Recycle Bin',
    'Passwörter/Papierkorb/Alt',
    'Корень/Корзина',
    'ルート/ゴミ箱',
    'Root/Trash pickup',
  ];
  const rows = folders.map((folder, n) => `"${folder}","T${n}",amy,pw,https://bin${n}.test`);
  const keepass = await importAll('"Group","Title","Username","Password","URL"', ...rows);
  expect([keepass.discarded, keepass.logins.map(({ name }) => name)]).toEqual([4, ['T4']]);
  const marked = await importAll(`${PLAIN},archivedDate`, 'https://a.test,a,p,2025-01-01', 'https://b.test,b,p,');
  expect([marked.discarded, marked.outcomes]).toEqual([1, ['added']]);
});

test('a rejected password is corrected, and a working one gives way only to one that signs in', async () => {
  const { home, url, state } = await using(startAccountsSite());
  const { read, site } = await gateway.connect({ url: home, name: 'Mine', login: { ...AMY, password: 'outdated' } });
  const take = async (password: string) => (await importAll(PLAIN, `${url}/login,amy,${password}`)).logins[0];
  expect(await codeOf(read(home))).toBe('wrong_password');
  expect((await take('outdated')).detail).toContain('rejected this very password');
  expect(await take(AMY.password)).toMatchObject({ outcome: 'updated', siteId: site.id });
  expect(state.sent).toEqual(['outdated']);
  expect(await read(home)).toContain('Orders of amy');
  expect((await take(AMY.password)).outcome).toBe('exists');
  expect(await take('mistaken')).toMatchObject({ outcome: 'failed', detail: expect.stringContaining('Incorrect') });
  state.passwords.amy = 'the-next-one';
  expect((await take('the-next-one')).outcome).toBe('updated');
  expect(state.sent).toEqual(['outdated', AMY.password, 'mistaken', 'the-next-one']);
});

test('a site with a session takes its login and keeps its grants, once it is clear whose', async () => {
  const { home, cookieFor } = await using(startAccountsSite());
  const { read, site } = await gateway.connect({ url: home, name: 'By session' });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: cookieFor('bob') });
  const [amy, bob] = [AMY, BOB].map(({ username, password }) => `${home},${username},${password}`);
  expect((await importAll(PLAIN, amy, bob)).outcomes).toEqual(['failed', 'failed']);
  expect((await importAll(PLAIN, bob)).logins).toMatchObject([{ outcome: 'updated', siteId: site.id }]);
  expect(await read(home)).toContain('Orders of bob');
});

test('one import tries five logins, and leaves the other working ones as they are', async () => {
  const { home, state } = await using(startAccountsSite());
  const names = Array.from({ length: 7 }, (_, n) => `user${n}`);
  await importAll(PLAIN, ...names.map((name) => `${home},${name},old`));
  expect(state.sent).toEqual([]);
  const pinnedOrigin = new URL(home).origin;
  await gateway.parts.db
    .updateTable('logins')
    .set({ pinnedOrigin, proven: 1 })
    .where('username', 'in', names)
    .execute();
  const { logins } = await importAll(PLAIN, ...names.map((name) => `${home},${name},new`));
  expect(state.sent).toHaveLength(5);
  expect(logins.filter(({ detail }) => detail?.includes('Import this line again'))).toHaveLength(2);
});
