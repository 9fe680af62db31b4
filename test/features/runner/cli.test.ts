import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { keyporter, start } from '../../cli/command.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { call, MODEL_KEY, startModel } from '../../support/model.ts';
import { scriptedAgent, signedInSite } from './support.ts';

const gateway = useGateway();
const cli = (args: string[], input = '') => keyporter(args, { KEYPORTER_HOME: gateway.home }, input);

test('from a provider and a YAML file to an answer', async () => {
  const { portal, site } = await signedInSite(gateway);
  const model = await using(
    startModel([call('authenticated_fetch', { url: `${portal.url}/orders` }), 'Three orders.']),
  );
  const added = await cli(
    ['model', 'add', 'local', '--url', model.url, '--model', 'small', '--key-stdin'],
    `${MODEL_KEY}\n`,
  );
  expect([added.status, added.stdout.includes(MODEL_KEY)]).toEqual([0, false]);

  const applied = await cli(
    ['agent', 'apply', '-'],
    `name: digest\ninstructions: Count.\nconnections:\n  - ${site.name}\n`,
  );
  const [, advice = ''] = /has no grant: `.*?(grant add .*)`/.exec(applied.stdout) ?? [];
  expect((await cli(advice.split(' '))).status).toBe(0);

  const run = await cli(['run', 'digest', 'How many orders?']);
  expect(run).toMatchObject({ status: 0, stdout: 'Three orders.\n', stderr: expect.stringContaining('/orders') });

  portal.sessions.clear();
  const failed = await cli(['run', '--agent', 'digest', '--task', '-', '--json'], 'And now?');
  expect([failed.status, failed.json().runs[0].outcome.problem.code]).toEqual([1, 'site_expired']);
});

test('a wait for the model is shown, and Ctrl-C cancels the run', async () => {
  const { agent } = await scriptedAgent(gateway, () => ({ status: 429, headers: { 'retry-after': '60' } }));
  const child = start(['run', agent.name, 'Wait.'], { KEYPORTER_HOME: gateway.home });
  let said = '';
  child.stderr.on('data', (text) => {
    said += text;
  });
  await vi.waitFor(() => expect(said).toContain('Asking again after 60 s'), 20_000);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([1, null]);
  expect((await cli(['run', 'ls', '--agent', agent.name, '--json'])).json()).toMatchObject([{ status: 'cancelled' }]);
});

test('a header that is written wrongly is refused without being repeated', async () => {
  const add = (headers: string) =>
    cli(['mcp-server', 'add', 'notes', 'https://notes.test/mcp', '--headers-stdin'], headers);
  const refused = await add(`X-Team: a\nBearer ${MODEL_KEY}\n`);
  expect([refused.stderr.includes('Line 2'), refused.stderr.includes(MODEL_KEY)]).toEqual([true, false]);
  expect((await add('X-Team: a\r\n\r\nAuthorization: Bearer b:c\r\n')).stdout).toContain('X-Team,Authorization');
});
