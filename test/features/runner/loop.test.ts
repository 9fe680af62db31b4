import { describe, expect, test } from 'vitest';
import { findDefinition } from '../../../src/features/runner/definitions.ts';
import { type Turn, takeTurn } from '../../../src/features/runner/loop.ts';
import { prepareTurn } from '../../../src/features/runner/prepare.ts';
import { callTool } from '../../../src/tools/call.ts';
import { useGateway } from '../../support/fixtures.ts';
import { call, MODEL_KEY, type Move, type Prompt, type Reply } from '../../support/model.ts';
import { LOGIN, sessionOf, signedInPage } from '../../support/portal.ts';
import { grant, inTurn, scriptedAgent, signedInSite, siteWithLogin } from './support.ts';

const gateway = useGateway();
const fetchPage = (url: string) => call('authenticated_fetch', { url });
const NOW = { 'retry-after-ms': '1' };

describe.each(['anthropic', 'openai'] as const)('over the %s wire', (wire) => {
  test('an agent signs in, reads a page and answers, and the model meets no secret', async () => {
    const { portal, site } = await siteWithLogin(gateway, {
      pages: {
        '/orders': (request, response) =>
          response.end(
            signedInPage(`<p>Order 7731</p><p>${encodeURIComponent(LOGIN.password)} ${sessionOf(request)}</p>`),
          ),
      },
    });
    const { agent, model, run } = await scriptedAgent(
      gateway,
      [fetchPage(`${portal.url}/orders`), ({ last }) => `I saw ${/Order \d+/.exec(last)}`],
      { wire, connections: [site.name] },
    );
    await grant(gateway.owner, agent, site);

    expect(await run('List my orders')).toMatchObject({
      status: 'succeeded',
      task: 'List my orders',
      steps: 2,
      tokens: 200,
      outcome: { answer: 'I saw Order 7731', problem: null },
    });
    expect(model.prompts[0]).toMatchObject({ task: 'List my orders', system: expect.stringContaining('Be brief.') });
    expect(JSON.stringify(model.seen[0]?.headers)).toContain(MODEL_KEY);
    for (const secret of [encodeURIComponent(LOGIN.password), ...portal.sessions, MODEL_KEY]) {
      expect(model.sentText()).not.toContain(secret);
      expect(gateway.storedText()).not.toContain(secret);
    }
    expect(gateway.storedText()).not.toMatch(/Order 7731|List my orders/);
  });

  test('mistaken calls are answered, and the run goes on', async () => {
    const calls = [
      { name: 'no_such_tool' },
      { name: 'list_sites', input: '{"a": ' },
      { name: 'authenticated_fetch', input: { url: 'https://other.test/' } },
      { name: 'list_sites', input: '' },
    ];
    const { model, run } = await scriptedAgent(gateway, [{ text: 'Trying.', calls }], { wire });
    expect((await run()).outcome).toMatchObject({ answer: 'Done.', problem: { code: 'outside_boundary' } });
    expect(model.prompts[1]?.results.map((text) => text.split(/[: ]/)[0])).toEqual([
      'not_found',
      'invalid_request',
      'outside_boundary',
      'No',
    ]);
  });

  test('passing failures are retried, and cost no step', async () => {
    const script = inTurn(
      { text: 'Hal', cut: 'connection' },
      { status: 429, headers: NOW },
      { status: 529, headers: NOW },
      'Whole.',
    );
    const { run } = await scriptedAgent(gateway, script, { wire });
    expect(await run()).toMatchObject({ steps: 1, outcome: { answer: 'Whole.' } });
  });

  test('a reply that was cut off is not given as the answer', async () => {
    const { run } = await scriptedAgent(gateway, [{ text: 'The total is', cut: 'length' }], { wire });
    expect((await run()).outcome).toMatchObject({ answer: null, problem: { code: 'limit_reached' } });
  });
});

test.each<[string, Reply, number]>([
  ['a wrong key', { status: 401, message: `Bad key ${MODEL_KEY}` }, 1],
  ['an empty account', { status: 429, type: 'insufficient_quota' }, 1],
  ['a refusal to be retried', { status: 500, headers: { 'x-should-retry': 'false' } }, 1],
  ['a wait beyond the time limit', { status: 429, headers: { 'retry-after': '3600' } }, 1],
  ['a redirect', { status: 307, headers: { location: '/v1/chat/completions' } }, 1],
  ['a lasting outage', { status: 503, headers: NOW }, 6],
])('%s fails the run', async (_name, reply, requests) => {
  const { model, run } = await scriptedAgent(gateway, () => reply, { wire: 'openai' });
  const { status, outcome } = await run();
  expect([status, outcome?.problem?.code, model.prompts.length]).toEqual(['failed', 'model_error', requests]);
  expect(outcome?.problem?.detail).not.toContain(MODEL_KEY);
});

test.each([
  ['steps', { steps: 3 }, () => call('list_sites'), 3],
  ['tokens', { tokens: 150 }, () => call('list_sites'), 2],
  [
    'seconds',
    { seconds: 1 },
    () => ({ text: 'Slowly.', calls: Array(20).fill({ name: 'list_sites' }), dripMs: 50 }),
    0,
  ],
])('the limit on %s ends a run', async (name, limits, script, steps) => {
  const { run } = await scriptedAgent(gateway, script, { limits });
  const problem = { code: 'limit_reached', detail: expect.stringContaining(`limits.${name}`) };
  expect(await run()).toMatchObject({ status: 'failed', steps, outcome: { problem } });
});

test('a site needs both the listing and the grant, and tools follow the grants', async () => {
  const listed = await signedInSite(gateway);
  const unlisted = await signedInSite(gateway);
  const { agent, model, run } = await scriptedAgent(
    gateway,
    [
      fetchPage(listed.portal.url),
      fetchPage(unlisted.portal.url),
      async () => grant(gateway.owner, agent, listed.site).then(() => fetchPage(listed.portal.url)),
    ],
    { connections: [listed.site.id] },
  );
  await grant(gateway.owner, agent, unlisted.site);
  await run();
  expect(model.prompts[3]?.results).toEqual([
    expect.stringMatching(/^grant_missing/),
    expect.stringMatching(/^site_not_listed/),
    expect.stringContaining('Private text'),
  ]);
  expect(model.prompts.slice(0, 4).map(({ tools }) => tools.includes('authenticated_fetch'))).toEqual([
    false,
    false,
    false,
    true,
  ]);
  expect(model.prompts[3]?.request.body).not.toContain(unlisted.site.id);
});

test('an ended session fails the run with the reconnect message, and the model writes no report', async () => {
  const { portal, site } = await signedInSite(gateway);
  const { agent, model, run } = await scriptedAgent(gateway, [fetchPage(portal.url), 'All is well.'], {
    connections: [site.id],
  });
  await grant(gateway.owner, agent, site);
  portal.sessions.clear();
  const problem = { code: 'site_expired', detail: expect.stringContaining('reconnect') };
  expect(await run()).toMatchObject({ status: 'failed', steps: 1, outcome: { answer: null, problem } });
  expect(await run()).toMatchObject({ status: 'failed', steps: 0, outcome: { problem } });
  expect(model.prompts).toHaveLength(1);
});

test('a rejected password fails the run', async () => {
  const { portal, site } = await siteWithLogin(gateway);
  portal.state.password = 'changed';
  const { agent, run } = await scriptedAgent(gateway, [fetchPage(portal.url)], { connections: [site.id] });
  await grant(gateway.owner, agent, site);
  expect((await run()).outcome).toMatchObject({ answer: null, problem: { code: 'wrong_password' } });
});

test('old snapshots and pictures leave the context, and a change keeps the page that it builds on', async () => {
  const { portal, site } = await signedInSite(gateway);
  const open = (path: string) => call('browser_open', { url: portal.url + path });
  const scroll = call('browser_act', { steps: [{ action: 'press', text: 'Tab' }] });
  const picture = call('browser_screenshot');
  const { agent, model, run } = await scriptedAgent(
    gateway,
    [
      fetchPage(`${portal.url}/read`),
      open('/one'),
      open('/two'),
      open('/three'),
      scroll,
      scroll,
      picture,
      picture,
      picture,
    ],
    { connections: [site.id], wire: 'openai' },
  );
  await grant(gateway.owner, agent, site, 'act');
  await run();
  const { results, images } = model.prompts[9] as Prompt;
  expect(results.flatMap((text) => /Private text of (\S+)/.exec(text)?.[1] ?? [])).toEqual(['/read', '/two', '/three']);
  expect(images).toBe(2);

  model.play(({ step, images }) =>
    images
      ? { status: 400, message: 'This model does not support image input' }
      : ([open('/one'), picture][step] ?? 'Read.'),
  );
  expect((await run()).outcome?.answer).toBe('Read.');
});

test('a model with a small context gets less, not a failure', async () => {
  const { portal, site } = await signedInSite(gateway);
  const { agent, run } = await scriptedAgent(
    gateway,
    ({ step, results }) => {
      if (results.filter((text) => text.includes('Private')).length > 2)
        return { status: 400, message: 'prompt is too long' };
      return step < 5 ? fetchPage(`${portal.url}/${step}`) : `${results.at(-1)}`;
    },
    { connections: [site.id] },
  );
  await grant(gateway.owner, agent, site);
  expect((await run()).outcome?.answer).toContain('Private text of /4');
});

test('a run succeeds only if its work was done, whatever its answer says', async () => {
  let isDown = true;
  const { portal, site } = await signedInSite(gateway, {
    pages: {
      '/broken': (_, response) => response.writeHead(500).end(signedInPage('Oops')),
      '/gone': (_, response) => response.writeHead(404).end(signedInPage('No such page')),
      '/flaky': (_, response) => response.writeHead(isDown ? 500 : 200).end(signedInPage('Orders')),
    },
  });
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { engine: 'basic' } });
  const { agent, model, run } = await scriptedAgent(gateway, ['Fine.'], { connections: [site.id] });
  const outcomeOf = async (...script: Move[]) => {
    model.play(script);
    const { status, outcome } = await run();
    return [status, outcome?.goal, outcome?.problem?.code, outcome?.answer];
  };
  const [home, broken, gone, flaky] = ['home', 'broken', 'gone', 'flaky'].map((path) =>
    fetchPage(`${portal.url}/${path}`),
  );
  const report = (goal: string) => call('report_outcome', { goal, summary: 'Reported.' });
  const recover = () => {
    isDown = false;
    return flaky;
  };
  expect(await outcomeOf('Fine.')).toEqual(['failed', 'blocked', 'grant_missing', 'Fine.']);
  await grant(gateway.owner, agent, site);
  expect(await outcomeOf(broken, report('reached'))).toEqual(['failed', 'blocked', 'site_error', 'Reported.']);
  expect(await outcomeOf(broken, home, 'Fine.')).toEqual(['failed', 'partly', 'site_error', 'Fine.']);
  expect(await outcomeOf(home, report('blocked'))).toEqual(['failed', 'blocked', 'goal_not_reached', 'Reported.']);
  const done = ['succeeded', 'reached', undefined, 'Fine.'];
  expect(await outcomeOf(broken, home, 'Fine.', report('reached'))).toEqual(done);
  expect(await outcomeOf(gone, home, 'Fine.')).toEqual(done);
  expect(await outcomeOf(flaky, recover, 'Fine.')).toEqual(done);
});

test('a run whose only grant is not in force fails, and says why', async () => {
  const { site } = await signedInSite(gateway);
  const { agent, run } = await scriptedAgent(gateway, ['All is well.'], { connections: [site.id] });
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
    id: agent.id,
    siteId: site.id,
    body: { enabled: false },
  });
  expect(await run()).toMatchObject({ steps: 0, outcome: { problem: { code: 'grant_disabled' } } });
});

test('the loop goes turn by turn for an anonymous visitor, and streams its text', async () => {
  const { portal, site } = await signedInSite(gateway);
  const script = ['Hello there', fetchPage(portal.url), ({ last }: Prompt) => `${last.split(':')[0]}`];
  const { agent } = await scriptedAgent(gateway, script, { connections: [site.id] });
  await grant(gateway.owner, agent, site);
  const { db, runner } = gateway.parts;
  const { runs } = runner.toolbox;
  const definition = await findDefinition(db, agent);
  const { workspaceId } = definition;
  const run = await runs.start({ workspaceId, agent, memberId: null, tokenId: null, label: null, builtIn: true });
  const { signal } = new AbortController();
  const streamed: string[] = [];
  const turn: Turn = {
    ...(await prepareTurn(runner, run, definition, signal)),
    signal,
    callTool,
    history: [{ role: 'user', text: 'Hi' }],
    usage: { steps: 0, tokens: 0 },
    stopsAt: () => false,
    onText: (text) => streamed.push(text),
  };
  await takeTurn(runner, run, turn);
  expect(streamed).toEqual(['Hello', 'Hello there']);
  const history = JSON.parse(JSON.stringify([...turn.history, { role: 'user', text: 'Read it' }]));
  expect(await takeTurn(runner, run, { ...turn, history })).toBe('login_required');
});
