import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { readLocalGateway } from '../../src/client/local-gateway.ts';
import { start, temporaryFolder } from '../cli/command.ts';
import { connectPortal } from '../core/keys/support.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { startTestGateway } from '../support/gateway.ts';
import { serve } from '../support/http.ts';

const SCRAPER = 'a-token-for-prometheus';

test('metrics need a token, count what happened and name nothing private', async () => {
  const gateway = await using(startTestGateway({ KEYPORTER_METRICS_TOKEN: SCRAPER }));
  const scrape = async (token?: string) => text((await gateway.clientFor(token).call('GET /metrics')).body);
  const before = await scrape(SCRAPER);
  const { portal, read, site, agent } = await connectPortal(gateway);
  await read(portal.url);
  await codeOf(read('https://elsewhere.example.com'));
  await fetch(`${gateway.url}/api/made-up-path`);
  const refused = [undefined, `${SCRAPER}x`, agent.token, (await gateway.addPerson('admin')).token];
  expect(await Promise.all(refused.map((token) => codeOf(scrape(token))))).toEqual([
    'unauthenticated',
    'unauthenticated',
    'forbidden',
    'forbidden',
  ]);
  expect(await codeOf(gateway.clientFor(SCRAPER).call('GET /api/v1/sites'))).toBe('unauthenticated');
  expect(await scrape(gateway.ownerToken.reveal())).toContain('process_cpu_seconds_total');

  const metrics = await scrape(SCRAPER);
  // Counters are the process's, in which other gateways have run.
  const valueIn = (scraped: string, name: string) => Number(scraped.split(`\n${name} `)[1]?.split('\n')[0] ?? 0);
  const added = (name: string) => valueIn(metrics, name) - valueIn(before, name);
  expect(added('keyporter_audit_rows_total{action="authenticated_fetch",decision="allowed"}')).toBe(1);
  expect(added('keyporter_failures_total{code="outside_boundary"}')).toBe(1);
  expect(added('keyporter_request_duration_seconds_count{route="POST /api/v1/tools/{tool}"}')).toBe(2);
  expect(valueIn(metrics, 'keyporter_sites{status="active"}')).toBe(1);
  expect(valueIn(metrics, 'keyporter_database_up')).toBe(1);
  for (const hidden of [site.id, portal.host, agent.name, 'made-up', 'elsewhere'])
    expect(metrics).not.toContain(hidden);
});

test('the log has the start, refusals by code without a flood, and faults without their secrets', async () => {
  const gateway = await using(startTestGateway());
  for (let i = 0; i < 5; i++) await fetch(`${gateway.url}/api/v1/sites/hunter2?token=hunter2`);
  const err = Object.assign(new Error('at postgres://me:hunter2@db/ and https://a.test/x?code=hunter2'), {
    detail: 'hunter2',
  });
  gateway.parts.log.error({ err }, 'fault');
  expect(gateway.logged.map((line) => JSON.parse(line)).filter(({ msg }) => msg !== 'audit head')).toMatchObject([
    { msg: 'started', url: gateway.url },
    { msg: 'request refused', code: 'unauthenticated', route: '/api/v1/sites/:id' },
    { msg: 'fault', err: { message: expect.stringContaining('https://a.test/x') } },
  ]);
  expect(gateway.logged.join()).not.toContain('hunter2');
});

async function startServe(env = {}) {
  const home = temporaryFolder();
  const child = start(['serve', '--port', '0', '--smtp-port', '0', '--allow-private', '127.0.0.0/8'], {
    KEYPORTER_HOME: home,
    ...env,
  });
  const output = { log: '' };
  child.stderr.on('data', (chunk) => (output.log += chunk));
  await once(child.stdout, 'data');
  return { child, output, owner: new Client(readLocalGateway(home) as never) };
}

test('at SIGTERM readiness fails first, and a call under way is finished', async () => {
  const { child, output, owner } = await startServe({ KEYPORTER_DRAIN: '3s' });
  const closed = vi.waitFor(async () => expect(await codeOf(owner.call('GET /healthz'))).toBe('gateway_unreachable'), {
    timeout: 40_000,
    interval: 200,
  });
  const slow = await using(serve((_request, response) => closed.then(() => response.end('<p>Worth the wait</p>'))));
  const agent = await owner.call('POST /api/v1/agents', { body: { name: 'reader' } });
  await owner.call('POST /api/v1/sites', { body: { url: slow.url, agents: [agent.id], engine: 'basic' } });
  const reading = new Client({ url: owner.url, token: agent.token }).tool('authenticated_fetch', { url: slow.url });
  await once(slow.server, 'request');
  expect(await owner.call('GET /readyz')).toEqual({ ready: true });
  const exit = once(child, 'close');
  child.kill('SIGTERM');
  await vi.waitFor(async () => expect(await codeOf(owner.call('GET /readyz'))).toBe('shutting_down'), {
    timeout: 10_000,
  });
  expect((await reading).text).toContain('Worth the wait');
  expect(await exit).toEqual([0, null]);
  expect(output.log).toMatch(/^(?=.*"audit head").*"stopping".*"stopped"/s);
});

test('a stray exception or rejection is logged, and the gateway goes on', async () => {
  const stray = "process.on('SIGHUP',()=>{Promise.reject(Error('rejected'));throw(Error('thrown'))})";
  const { child, output, owner } = await startServe({ NODE_OPTIONS: `--import=data:text/javascript,${stray}` });
  child.kill('SIGHUP');
  await vi.waitFor(() => expect(output.log.match(/"stray fault"/g)).toHaveLength(2), { timeout: 20_000 });
  expect(await owner.call('GET /readyz')).toEqual({ ready: true });
});
