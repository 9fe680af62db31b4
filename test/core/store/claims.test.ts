import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { KeyporterError } from '../../../src/contract/errors.ts';
import { withAccountLock } from '../../../src/engines/session/account-lock.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { startNodes } from '../../support/nodes.ts';
import { LOGIN, startPortal } from '../../support/portal.ts';
import { query } from '../../support/postgres.ts';

const PATIENTLY = { timeout: 40_000, interval: 100 };

test('a claim has one holder among the nodes, whatever their clocks say, and is free again once released', async () => {
  const [a, b] = (await startNodes(2)).map(({ parts }) => parts.claims);
  const taken = (await Promise.all([a, b, a, b].map((claims) => claims.take('thing')))).filter(Boolean);
  expect(taken).toHaveLength(1);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  expect([await a.take('thing'), await b.take('thing')]).toEqual([undefined, undefined]);
  await taken[0].release();
  expect(await b.take('thing')).toBeDefined();
});

test("a gateway that cannot renew the account's lock stops its sign-in before another node can start one", async () => {
  const nodes = await startNodes(2);
  const [a, b] = nodes.map(({ parts }) => parts.claims);
  const order: string[] = [];
  const first = withAccountLock(a, 'account', async (lost) => {
    order.push('first starts');
    await once(lost, 'abort');
    order.push('first stops');
  });
  await vi.waitFor(() => expect(order).toHaveLength(1), PATIENTLY);

  // From here on the first node's beats fail, while the second's go on.
  await query(
    nodes.url,
    `create function refuse() returns trigger language plpgsql as $$ begin raise exception 'cut off'; end $$;
    create trigger refuse before update on gateways for each row when (old.id = '${a.holder}') execute function refuse();
    create trigger refuse before delete on claims for each row when (pg_trigger_depth() = 0 and old.holder = '${a.holder}') execute function refuse()`,
  );
  await withAccountLock(b, 'account', async () => order.push('second starts'));
  await first;
  expect(order).toEqual(['first starts', 'first stops', 'second starts']);

  await query(nodes.url, 'drop function refuse cascade');
  await vi.waitFor(async () => expect(await a.take('account')).toBeDefined(), PATIENTLY);
});

test('a sign-in whose lock is lost sends no password', async () => {
  const gateway = await using(startTestGateway());
  const portal = await using(startPortal());
  const { read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  vi.spyOn(gateway.parts.claims, 'take').mockResolvedValue({
    lost: AbortSignal.abort(new KeyporterError('storage_unavailable', 'Lost.')),
    release: async () => undefined,
  });
  expect(await codeOf(read(`${portal.url}/home`))).toBe('storage_unavailable');
  expect(portal.state).toMatchObject({ signIns: 0, rejections: 0 });
  vi.restoreAllMocks();
  expect(await read(`${portal.url}/home`)).toContain('Private text');
});

test('a release that the store did not take is sent again', async () => {
  const nodes = await startNodes(2);
  const [a, b] = nodes.map(({ parts }) => parts.claims);
  const claim = await a.take('thing');
  await nodes.postgres.stop();
  await claim.release();
  await nodes.postgres.start();
  await vi.waitFor(async () => expect(await b.take('thing')).toBeDefined(), PATIENTLY);
});
