import { expect, onTestFinished, test } from 'vitest';
import type { Answer } from '../../../src/contract/api/requests.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { talk } from '../chat/support.ts';
import { eventually, idIn } from '../live-view/support.ts';
import { ended, scriptedAgent } from '../runner/support.ts';
import { addSchedule } from '../schedules/support.ts';

const gateway = useGateway();
const REFUND = { steps: [{ action: 'click', ref: 'Refund' }] };
const answer = (id: string, body: Answer) => gateway.owner.call('POST /api/v1/requests/{id}/answer', { id, body });

async function startShop() {
  const shop = await using(
    serve(({ method }, response) =>
      response.end(
        method === 'POST'
          ? '<h1>Refunded</h1>'
          : '<h1>Order 7</h1><form method=post action=/refund><input name=amount value=12><button>Refund</button></form>',
      ),
    ),
  );
  return { url: shop.url, posts: () => shop.seen.filter(({ method }) => method === 'POST').map(({ body }) => body) };
}

/** A built-in agent that asks for a refund, and answers with what it was told of that. */
async function refunding() {
  const shop = await startShop();
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url: shop.url, shared: true } });
  const script = [call('browser_open', { url: shop.url }), call('browser_act', REFUND), ({ last }) => last];
  const made = await scriptedAgent(gateway, script, { connections: [site.id] });
  const body = { access: 'ask' } as const;
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: made.agent.id, siteId: site.id, body });
  const held = () =>
    eventually(async () => {
      const [request] = await gateway.owner.call('GET /api/v1/requests', { query: { site: site.id } });
      return request ?? Promise.reject(new Error('No request yet'));
    });
  return { ...made, shop, held };
}

test('a scheduled run waits, and gets the page and what came of its write', async () => {
  const { agent, shop, held } = await refunding();
  const { id } = await addSchedule(gateway.owner, agent);
  await gateway.owner.call('POST /api/v1/schedules/{id}/run', { id });
  const request = await held();
  await eventually(async () => {
    const { waitsFor } = await gateway.owner.call('GET /api/v1/runs/{id}', { id: `${request.runId}` });
    expect(waitsFor).toEqual({ requestId: request.id, link: expect.stringContaining(`/requests/${request.id}`) });
  });
  await answer(request.id, { answer: 'allow' });
  const { outcome } = await ended(gateway.owner, { id: `${request.runId}` });
  expect(outcome?.answer).toMatch(/^A person allowed the write.*200.*Steps carried out: 1.*Refunded/s);
  expect(shop.posts()).toEqual(['amount=12']);
});

test("a chat shows the card and goes on after a no; a visitor's waits for the owner", async () => {
  const { agent, shop, held } = await refunding();
  const own = await talk(gateway, agent, (await gateway.owner.call('GET /api/v1/me')).member.id);
  const declined = own.say('Refund it');
  await answer(await own.card(), { answer: 'decline' });
  expect((await declined)?.text).toMatch(/^request_declined: .*not sent.*Order 7/s);
  expect(shop.posts()).toEqual([]);

  const visitor = await talk(gateway, agent, null, 'widget');
  const allowed = visitor.say('Refund it');
  await answer((await held()).id, { answer: 'allow' });
  expect((await allowed)?.text).toContain('Refunded');
  expect([await visitor.cards(), shop.posts()]).toEqual([[], ['amount=12']]);
});

test.each([
  ['opens the link', 'accept', /allowed the write.*Steps carried out: 1.*Refunded/s],
  ['leaves the link', 'decline', /approval_needed.*\/requests\/req_/],
] as const)('an MCP client whose user %s repeats the call, and not the step', async (_name, action, told) => {
  const shop = await startShop();
  const { site, agent, tool } = await gateway.connect({ url: shop.url }, { access: 'ask' });
  const client = await gateway.mcp(agent.token, {
    versionNegotiation: { mode: { pin: '2026-07-28' } },
    capabilities: { elicitation: { url: {} } },
  });
  onTestFinished(() => client.close());
  client.setRequestHandler('elicitation/create', async ({ params }) => {
    if (action === 'accept' && params.mode === 'url') void answer(idIn(params.url), { answer: 'allow' });
    return { action };
  });
  await client.callTool({ name: 'browser_open', arguments: { url: shop.url } });
  expect(JSON.stringify(await client.callTool({ name: 'browser_act', arguments: REFUND }))).toMatch(told);
  const requests = await gateway.owner.call('GET /api/v1/requests', { query: { site: site.id, all: 'true' } });
  expect([requests.length, shop.posts().length]).toEqual([1, action === 'accept' ? 1 : 0]);
  if (action === 'decline')
    expect((await tool('request_access', { url: shop.url, reason: '' })).text).toContain(requests[0].id);
});
