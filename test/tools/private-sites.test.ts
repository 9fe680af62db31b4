import { expect, test } from 'vitest';
import { stepsOf } from '../features/transcripts/support.ts';
import { useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';

const gateway = useGateway();
const PRIVATE = /Divorce|smith|second-host/i;

test("another member's runs learn neither the name nor the address of a private site, and browse it signed out", async () => {
  const web = await using(
    serve(({ url }, response) =>
      url === '/away'
        ? response.writeHead(302, { location: 'https://elsewhere.test/' }).end()
        : response.end('Welcome'),
    ),
  );
  const { host } = new URL(web.url);
  const { site, agent, tool } = await gateway.connect({
    name: 'Divorce lawyer',
    url: `${web.url}/clients/smith`,
    domains: [host, 'second-host.test'],
    engine: 'basic',
  });
  const other = await gateway.addPerson('admin');
  const { token } = await other.client.call('POST /api/v1/agents/{id}/tokens', { id: agent.id, body: {} });
  const say = (name: string, input = {}) =>
    gateway
      .clientFor(token)
      .tool(name, input)
      .then(({ text }) => text, String);
  const mcp = await using(gateway.mcp(token));

  const unasked = [
    JSON.stringify(await mcp.listTools()),
    await say('list_sites'),
    await say('sign_in', { site: site.id }),
    await say('authenticated_fetch', { site: site.id, url: '/' }),
    await say('authenticated_fetch', { site: site.id, url: 'https://elsewhere.test/' }),
  ];
  expect(unasked.join('\n')).not.toContain(host);
  expect(await say('sign_in', { site: 'Divorce lawyer' })).toBe(await say('sign_in', { site: 'No such site' }));
  expect(await say('authenticated_fetch', { url: web.url })).toContain('Welcome');
  const asked = [
    await say('authenticated_fetch', { url: `${web.url}/away` }),
    await say('request_access', { url: web.url, reason: 'To read it' }),
  ];
  expect((await tool('list_sites')).text).toContain('Divorce lawyer');
  await gateway.owner.call('POST /api/v1/sites/{id}/revoke', { id: site.id });
  asked.push(await say('authenticated_fetch', { url: web.url }));
  expect([...unasked, ...asked].join('\n')).not.toMatch(PRIVATE);

  const runs = await other.client.call('GET /api/v1/runs');
  const seen = [
    await Promise.all(runs.map((run) => stepsOf(other.client, run))),
    await other.client.call('GET /api/v1/audit'),
    await other.client.call('GET /api/v1/requests'),
  ];
  expect(JSON.stringify([runs, seen]).replaceAll('{\\"site\\":\\"Divorce lawyer', '')).not.toMatch(PRIVATE);
  const rows = await gateway.owner.call('GET /api/v1/audit', { query: { site: site.id } });
  expect(new Set(rows.map((row) => row.site?.name))).toEqual(new Set(['Divorce lawyer']));
});
