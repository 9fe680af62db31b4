import { text } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { audit } from '../../../src/core/audit/audit.ts';
import { callerOf } from '../../../src/core/identity/members.ts';
import { csvCell } from '../../../src/server/audit-export.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { runSql } from '../keys/support.ts';

const verify = ({ owner }: TestGateway, head?: string) => owner.call('GET /api/v1/audit/verify', { query: { head } });

async function writeRows(gateway: TestGateway, details: string[], by?: Parameters<typeof callerOf>[0]) {
  const { member, workspace } = await gateway.owner.call('GET /api/v1/me');
  const caller = callerOf(by ?? { ...member, owner: 1, workspaceId: workspace.id });
  await Promise.all(details.map((detail) => audit(gateway.parts.db, caller, { action: 'test', detail })));
}

/** Nine rows under three links, changed while the gateway is stopped. */
async function afterChange(...statements: string[]) {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const gateway = await startTestGateway(env);
  let head = '';
  for (let link = 0; link < 3; link++) {
    await writeRows(gateway, ['twin', 'twin', 'odd \0 \ud83d text']);
    ({ head } = await verify(gateway));
  }
  await gateway.close();
  await runSql(env.KEYPORTER_HOME, ...statements);
  return { head, gateway: await using(startTestGateway(env)) };
}

const COLUMNS = 'at, "workspaceId", action, decision, detail, "memberId", mark';

test.each([
  ['an edit', ["update audit set decision = 'refused' where id = 2"], /^Row 2 was edited/],
  ['a hidden row', [`update audit set "privateTo" = 'nobody' where id = 9`], /^Row 9 was edited/],
  ['a removal', ['delete from audit where id = 5'], /^Rows 4 to 6: 1 removed/],
  ['a moved row', ['update audit set id = 20 where id = 1'], /^Rows 1 to 3/],
  [
    'a made-up row',
    [
      `insert into audit (at, "workspaceId", action, decision) select at, "workspaceId", 'x', 'allowed' from audit limit 1`,
    ],
    /^Row 10 was edited or inserted/,
  ],
  ['a copied row', [`insert into audit (${COLUMNS}) select ${COLUMNS} from audit where id = 1`], /^Row 10 is a copy/],
  [
    'a link removed with its rows',
    ['delete from audit where link = 2', 'delete from "auditLinks" where position = 2'],
    /^Link 3/,
  ],
  [
    'a chain left for the gateway to make anew',
    ['delete from audit where id = 2', 'delete from "auditLinks"', 'update audit set link = null'],
    /made anew/,
  ],
])('verify finds %s', async (_name, statements, problem) => {
  const { gateway } = await afterChange(...statements);
  const { ok, problems } = await verify(gateway);
  expect([ok, problems[0]]).toEqual([false, expect.stringMatching(problem)]);
});

test('an end that was cut off is found by the kept head, and only by that', async () => {
  const { gateway, head } = await afterChange(
    'delete from audit where link = 3',
    'delete from "auditLinks" where position = 3',
  );
  expect(await verify(gateway)).toMatchObject({ ok: true, rows: 6 });
  expect(await verify(gateway, head)).toMatchObject({ ok: false, problems: [expect.stringContaining('cut off')] });
});

test('honest use verifies: a restart, a rollback, many rows at once and a deleted workspace', async () => {
  const { gateway, head } = await afterChange();
  const { db } = gateway.parts;
  const outsider = await gateway.addPerson('outsider');
  const rolledBack = db
    .transaction()
    .execute((tx) => audit(tx, callerOf(outsider), { action: 'test' }).then(() => Promise.reject(new Error('Undone'))));
  await expect(rolledBack).rejects.toThrow('Undone');
  await Promise.all([writeRows(gateway, Array(1500).fill('same')), writeRows(gateway, ['theirs'], outsider)]);
  expect(await verify(gateway, head)).toMatchObject({ ok: true, rows: 1510 });
  await gateway.owner.call('DELETE /api/v1/workspaces/{id}', { id: outsider.workspaceId });
  expect(await verify(gateway, head)).toMatchObject({ ok: true, deletedWorkspaces: [outsider.workspaceId] });
  expect(await codeOf((await gateway.addPerson('admin')).client.call('GET /api/v1/audit/verify'))).toBe('forbidden');
});

test('a row that cannot be written does not fail those committed with it', async () => {
  const gateway = await using(startTestGateway());
  const member = await gateway.addPerson('member');
  const callers = [callerOf(member), { ...callerOf(member), workspaceId: 'ws_gone' }];
  const outcomes = await Promise.allSettled(
    callers.map((caller) => audit(gateway.parts.db, caller, { action: 'test' })),
  );
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
});

test('an export has every row that the list would show, and no other', async () => {
  const gateway = await using(startTestGateway());
  const member = await gateway.addPerson('member');
  await member.client.call('POST /api/v1/sites', { body: { url: 'https://example.com', name: '=Private, "site"' } });
  await writeRows(gateway, Array(1200).fill('row'));
  const exported = async (client = gateway.owner, query = {}) =>
    text((await client.call('GET /api/v1/audit/export', { query })).body);
  const entries = (await exported())
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(entries).toHaveLength(1200);
  expect(entries.slice(-100).reverse()).toEqual(await gateway.owner.call('GET /api/v1/audit'));
  expect(
    parse(await exported(member.client, { format: 'csv', site: '=Private, "site"', since: '2020-01-01T00:00:00Z' }), {
      columns: true,
      bom: true,
    }),
  ).toMatchObject([{ action: 'site.add', siteName: `'=Private, "site"` }]);
  expect(await exported(gateway.owner, { since: '2999-01-01T00:00:00Z' })).toBe('');
});

test('a CSV cell keeps its text, and starts no formula under any separator', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'=+-@;,"\t\r\n a1') }), (given) => {
      const [[, cell = ''] = []] = parse(`1,${csvCell(given)}\r\n`, { record_delimiter: '\r\n' });
      expect(cell.replaceAll("'", '')).toBe(given);
      for (const piece of cell.split(/[;\t\r\n]/)) expect(piece).not.toMatch(/^[\s"]*[=+\-@]/);
    }),
  );
});
