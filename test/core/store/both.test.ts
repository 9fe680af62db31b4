import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { issueToken } from '../../../src/core/identity/tokens.ts';
import { findLink, joinAs } from '../../../src/features/members/link-use.ts';
import { personOf } from '../../../src/features/members/people.ts';
import { addMember } from '../../../src/features/members/records.ts';
import { answer, ask, eventually } from '../../features/live-view/support.ts';
import { ended, scriptedAgent } from '../../features/runner/support.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { signedInPage, startPortal } from '../../support/portal.ts';
import { startPostgres, type TestPostgres } from '../../support/postgres.ts';

describe.each(['SQLite', 'PostgreSQL'])('on %s', (kind) => {
  let postgres: TestPostgres | undefined;
  /** Two nodes, or SQLite's one gateway twice. */
  let a: TestGateway;
  let b: TestGateway;

  beforeAll(async () => {
    postgres = kind === 'PostgreSQL' ? await startPostgres() : undefined;
    const env = {
      KEYPORTER_DATABASE_URL: (await postgres?.newDatabase()) ?? '',
      KEYPORTER_MASTER_KEY: randomBytes(32).toString('hex'),
      KEYPORTER_RUN_IDLE: '4s',
    };
    a = await startTestGateway(env);
    b = postgres ? await startTestGateway(env) : a;
  });

  afterAll(async () => {
    for (const gateway of new Set([a, b])) await gateway.close();
    await postgres?.close();
  });

  /** Makes eight calls at once, half on each node, and counts those that are not refused. */
  async function winnersOf(attempt: (gateway: TestGateway) => Promise<unknown>, refusal: string) {
    const codes = await Promise.all([a, b, a, b, a, b, a, b].map((gateway) => codeOf(attempt(gateway))));
    expect(codes.filter((code) => code !== refusal && code !== 'not refused')).toEqual([]);
    return codes.filter((code) => code !== refusal).length;
  }

  test('numbers are read as numbers, with 53 bits', async () => {
    const { db } = a.parts;
    await db.insertInto('accounts').values({ id: 'wide', totpStep: Number.MAX_SAFE_INTEGER }).execute();
    const { rows } = await sql`select count(*) as n, sum("totpStep") as total from accounts where id = 'wide'`.execute(
      db,
    );
    expect(rows).toEqual([{ n: 1, total: Number.MAX_SAFE_INTEGER }]);
  });

  test('names sort by their bytes', async () => {
    const { client } = await a.addPerson('outsider');
    const names = ['a b', 'a-z', 'aa', 'z', 'é'];
    for (const name of names.toReversed()) await client.call('POST /api/v1/agents', { body: { name } });
    expect((await client.call('GET /api/v1/agents')).map(({ name }) => name)).toEqual(names);
  });

  test('a NUL in what a caller sends is no fault, keeps labels apart and leaves the audit chain whole', async () => {
    const { agent, tool } = await a.connect({ url: 'https://nul.test' });
    for (const run of ['a', 'a\0b', 'a\uffff0b', 'a\0b']) await tool('list_sites', { run });
    const runs = await b.owner.call('GET /api/v1/runs', { query: { agent: agent.id } });
    expect(runs.map(({ label }) => label).sort()).toEqual(['a', 'a\0b', 'a\uffff0b']);
    expect(await codeOf(a.owner.call('GET /api/v1/sites/{id}', { id: 'a\0b' }))).toBe('not_found');
    expect(await codeOf(tool('sign_in', { site: 'a\0b' }))).not.toBe('internal');
    await ask(agent, 'https://other.test', 'a\0b');
    expect(await b.owner.call('GET /api/v1/audit/verify')).toMatchObject({ ok: true });
  });

  test('a name is taken once', async () => {
    const site = { url: 'https://shop.test', name: 'Shop', shared: true };
    const admins = new Map([
      [a, await a.addPerson('admin')],
      [b, await b.addPerson('admin')],
    ]);
    expect(
      await winnersOf(
        (at) => admins.get(at)?.client.call('POST /api/v1/sites', { body: site }) ?? expect.fail(),
        'name_taken',
      ),
    ).toBe(1);
    const agent = { name: 'Buyer' };
    expect(await winnersOf(({ owner }) => owner.call('POST /api/v1/agents', { body: agent }), 'name_taken')).toBe(1);
  });

  test('two admins who step down at once leave one', async () => {
    const first = await a.addPerson('outsider');
    const second = await addMember(a.parts.db, first.workspaceId, { name: 'Second', role: 'admin' });
    const { token } = await issueToken(a.parts.db, { memberId: second.id, name: 'test' });
    const stepDown = (client: TestGateway['owner'], id: string) =>
      codeOf(client.call('PATCH /api/v1/members/{id}', { id, body: { role: 'member' } }));
    const codes = await Promise.all([
      stepDown(first.client, first.id),
      stepDown(b.clientFor(token.reveal()), second.id),
    ]);
    expect(codes.sort()).toEqual(['last_admin', 'not refused']);
  });

  test('a one-time link works once', async () => {
    const { url } = await a.owner.call('POST /api/v1/invitations', { body: {} });
    const link = await findLink(a.parts.db, new Secret(new URL(url).hash.slice(1)), 'here');
    const join = async ({ parts: { db }, addPerson }: TestGateway) =>
      joinAs(db, link, (await personOf(db, (await addPerson('outsider')).id)).id);
    expect(await winnersOf(join, 'link_expired')).toBe(1);
  });

  test('a need is asked once and answered once, and two requests for one website make one site', async () => {
    const [first, second] = [await a.addAgent(), await a.addAgent()];
    const url = 'https://wanted.test';
    const asked = await Promise.all([a, b, a, b].map((at) => ask({ client: at.clientFor(first.token) }, url)));
    const [id = '', ...others] = new Set(asked.map((request) => request.id));
    expect(others).toEqual([]);
    const other = await ask(second, url);
    const [winners] = await Promise.all([
      winnersOf(({ owner }) => answer(owner, id), 'request_closed'),
      answer(b.owner, other.id),
    ]);
    expect(winners).toBe(1);
    expect((await a.owner.call('GET /api/v1/sites')).filter((site) => site.url.startsWith(url))).toHaveLength(1);
  });

  test('cookies that are set at once are all written back', async () => {
    const portal = await using(
      startPortal({
        pages: {
          '/set': ({ url }, response) =>
            response.setHeader('set-cookie', `${url.split('?')[1]}=1; Path=/`).end(signedInPage('Set')),
        },
      }),
    );
    const { site, agent, read } = await a.connect({ url: `${portal.url}/home` });
    await a.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
    const set = (at: TestGateway, index: number) =>
      at.clientFor(agent.token).tool('authenticated_fetch', { url: `${portal.url}/set?c${index}` });
    await Promise.all(Array.from({ length: 60 }, (_, index) => set(index % 2 ? a : b, index)));
    await read(`${portal.url}/home`);
    expect(portal.seen.at(-1)?.headers.cookie?.match(/c\d+=1/g)).toHaveLength(60);
  });

  test('a run lasts while any node is called for it, and ends once none is', async () => {
    const [agent, idle] = [await a.addAgent(), await a.addAgent()];
    const runs = () => a.owner.call('GET /api/v1/runs', { query: { agent: agent.id } });
    await agent.client.tool('list_sites', {});
    await idle.client.tool('list_sites', {});
    await eventually(async () => {
      await b.clientFor(agent.token).tool('list_sites', {});
      expect(await a.owner.call('GET /api/v1/runs', { query: { agent: idle.id } })).toMatchObject([
        { status: 'ended' },
      ]);
    });
    expect(await runs()).toMatchObject([{ status: 'running' }]);
    await eventually(async () => expect(await runs()).toMatchObject([{ status: 'ended' }]));
  });

  test('a queued run is done once, and no more run at a time than the nodes have room for', async () => {
    const room = 32 * new Set([a, b]).size;
    let open = () => {};
    const gate = new Promise<void>((resolve) => {
      open = resolve;
    });
    const { model, start } = await scriptedAgent(a, () => gate.then(() => 'Done.'));
    const runs = [];
    while (runs.length < room + 6) runs.push(await start());
    await eventually(() => expect(model.prompts).toHaveLength(room));
    expect(await b.owner.call('GET /api/v1/runs', { query: { status: 'queued' } })).toHaveLength(6);
    open();
    for (const run of runs) expect((await ended(b.owner, run)).status).toBe('succeeded');
    expect(model.prompts).toHaveLength(runs.length);
  });
});
