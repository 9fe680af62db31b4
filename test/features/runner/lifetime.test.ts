import { expect, test, vi } from 'vitest';
import { atomically, insertRow } from '../../../src/core/store/database.ts';
import { inTransaction } from '../../../src/features/handler.ts';
import { findOwner } from '../../../src/features/members/records.ts';
import { Runner } from '../../../src/features/runner/runner.ts';
import { sealTask } from '../../../src/features/runner/tasks.ts';
import { endRun, insertRun } from '../../../src/tools/runs/records.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { call, type ScriptedModel } from '../../support/model.ts';
import { startNodes } from '../../support/nodes.ts';
import { signedInPage } from '../../support/portal.ts';
import { ended, grant, scriptedAgent, signedInSite, silence } from './support.ts';

const gateway = useGateway();
const asked = (model: ScriptedModel, times = 1) => vi.waitFor(() => expect(model.prompts).toHaveLength(times), 20_000);
const cancel = ({ owner }: TestGateway, { id }: { id: string }) => owner.call('POST /api/v1/runs/{id}/cancel', { id });

/** A row as a gateway leaves it when it is killed. */
async function leftBehind({ parts }, agent: { id: string }, status: 'queued' | 'running') {
  const { id: memberId, workspaceId } = await findOwner(parts.db);
  const place = { id: `run_${Math.random()}`, workspaceId };
  const task = await sealTask(parts.runner.sealer, place, { text: 'Go.' });
  await atomically(parts.db, async (tx) => {
    await insertRun(tx, {
      ...place,
      agentId: agent.id,
      memberId,
      status,
      nodeId: status === 'running' ? 'killed' : null,
    });
    await insertRow(tx, 'tasks', task);
  });
  return place;
}

test('a run is cancelled from another node, and its request to the model is dropped', async () => {
  const nodes = await startNodes(2);
  const { model, start } = await scriptedAgent(nodes[0], silence);
  const run = await start();
  await asked(model);
  const { nodeId } = await nodes[0].parts.db.selectFrom('runs').select('nodeId').executeTakeFirstOrThrow();
  const other = nodes.find(({ parts }) => parts.nodeId !== nodeId);
  await cancel(other, run);
  expect(await ended(other.owner, run)).toMatchObject({
    status: 'cancelled',
    outcome: { problem: { code: 'run_cancelled' } },
  });
  await vi.waitFor(
    async () => expect(await new Promise((done) => model.server.getConnections((_, count) => done(count)))).toBe(0),
    10_000,
  );
});

test('cancelling does not wait for a slow page, and makes no further call', async () => {
  const { portal, site } = await signedInSite(gateway, { pages: { '/slow': silence } });
  const calls = ['/slow', '/next'].map((path) => ({ name: 'authenticated_fetch', input: { url: portal.url + path } }));
  const { agent, start } = await scriptedAgent(gateway, [{ calls }], { connections: [site.id] });
  await grant(gateway.owner, agent, site);
  const run = await start();
  await vi.waitFor(() => expect(portal.seen.at(-1)?.url).toBe('/slow'), 20_000);
  expect((await cancel(gateway, run)).status).toBe('cancelled');
  expect(portal.seen.at(-1)?.url).toBe('/slow');
});

test('steps are on record before they run, and a run that is stopped in them says that the site may have changed', async () => {
  const form = '<form method=post action=/pay><button>Pay</button></form>';
  const { portal, site } = await signedInSite(gateway, {
    pages: { '/bill': (_, response) => response.end(signedInPage(form)), '/pay': silence },
  });
  const script = [
    call('browser_open', { url: `${portal.url}/bill` }),
    call('browser_act', { steps: [{ action: 'click', ref: 'Pay' }] }),
  ];
  const { agent, start } = await scriptedAgent(gateway, script, { connections: [site.id] });
  await grant(gateway.owner, agent, site, 'act');
  const run = await start();
  const stored = () => gateway.parts.transcripts.read(run.id, { after: 0, limit: 100 });
  await vi.waitFor(() => expect(portal.seen.map(({ url }) => url)).toContain('/pay'), 30_000);
  expect((await stored()).at(-1)).toMatchObject({ kind: 'begun', text: 'click Pay' });
  expect((await cancel(gateway, run)).outcome?.problem?.detail).toContain('A site may have changed');
  expect((await stored()).slice(-2)).toMatchObject([
    { kind: 'tool', tool: 'browser_act', error: 'run_cancelled', arguments: expect.stringContaining('Pay') },
    { kind: 'outcome' },
  ]);
});

test('a run that several runners see is started once, and a cancelled one none', async () => {
  const { agent, model } = await scriptedAgent(gateway, ['Once.']);
  for (const _rival of [1, 2]) await using(Promise.resolve(new Runner(gateway.parts.runner)));
  // In one transaction, so that no runner takes it in between.
  const cancelled = await inTransaction(gateway.parts.runner, async (runner) => {
    const run = await leftBehind({ parts: { db: runner.db, runner } }, agent, 'queued');
    await endRun(runner.db, run.id, 'cancelled', 'queued');
    return run;
  });
  const doubled = await leftBehind(gateway, agent, 'queued');
  expect((await ended(gateway.owner, doubled)).status).toBe('succeeded');
  expect((await cancel(gateway, doubled)).status).toBe('succeeded');
  expect((await ended(gateway.owner, cancelled)).outcome?.problem?.code).toBe('run_cancelled');
  expect(model.prompts).toHaveLength(1);
});

test('a run that is cancelled in the queue stays cancelled', async () => {
  const own = await using(startTestGateway());
  const { agent } = await scriptedAgent(own, ['Never.']);
  await own.parts.runner.runner.close();
  expect((await cancel(own, await leftBehind(own, agent, 'queued'))).outcome?.problem?.code).toBe('run_cancelled');
});

test('after a stop or a kill, runs under way have failed and queued ones start', async () => {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const first = await startTestGateway(env);
  const { agent, model, start } = await scriptedAgent(first, silence);
  const stopped = await start();
  await asked(model);
  await first.drain();
  const [killed, queued] = [await leftBehind(first, agent, 'running'), await leftBehind(first, agent, 'queued')];
  await first.close();

  model.play(['Late.']);
  const { owner } = await using(startTestGateway(env));
  expect((await ended(owner, queued)).outcome?.answer).toBe('Late.');
  for (const run of [stopped, killed]) {
    expect(await ended(owner, run)).toMatchObject({
      status: 'failed',
      outcome: { problem: { code: 'run_interrupted' } },
    });
  }
  expect(model.prompts).toHaveLength(2);
});

test("a run is its principal's alone, and gets no private login of another", async () => {
  const member = await gateway.addPerson('member');
  const { portal, site } = await signedInSite(gateway);
  const { agent, run } = await scriptedAgent(gateway, [call('authenticated_fetch', { url: portal.url })], {
    connections: [site.id],
  });
  await grant(gateway.owner, agent, site);
  const { id, outcome } = await run('Read it.', member.client);
  expect(outcome?.problem?.code).toBe('login_required');
  expect(await codeOf(gateway.owner.call('GET /api/v1/runs/{id}', { id }))).toBe('not_found');
  expect(await codeOf(cancel(gateway, { id }))).toBe('not_found');
  expect(await gateway.owner.call('GET /api/v1/runs', { query: { agent: agent.name } })).toEqual([]);
});

test("an outside agent's run can be cancelled too, but not started", async () => {
  const { id, client } = await gateway.addAgent();
  await client.tool('list_sites');
  const runs = await gateway.owner.call('GET /api/v1/runs', { query: { agent: id } });
  expect(await Promise.all(runs.map((run) => cancel(gateway, run)))).toMatchObject([
    { status: 'cancelled', outcome: null },
  ]);
  await expect(gateway.owner.call('POST /api/v1/runs', { body: { agent: id, task: 'Go.' } })).rejects.toThrow(
    'no definition',
  );
});
