import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { SESSION_COOKIE, startShop } from '../../src/main/demo/shop.ts';
import { startTestGateway } from '../support/gateway.ts';
import { serve } from '../support/http.ts';
import { keyporter, temporaryFolder } from './command.ts';

const gateway = await startTestGateway();
const shop = await startShop({ rows: 200, password: ' two  spaces, é & $HOME ' });
const orders = `${shop.url}/orders`;
const local = { KEYPORTER_HOME: gateway.home };
afterAll(() => Promise.all([gateway.close(), shop.close()]));

const attempt = (line: string, input?) => keyporter(line.split(' '), local, input);

async function run(line: string, input?) {
  const result = await attempt(line, input);
  expect(result.status, [result.stderr, result.stdout, ...gateway.logged].join('\n')).toBe(0);
  return result;
}

test('from nothing to a signed-in read', async () => {
  const added = (await run('agent add clerk')).stdout;
  const [, token] = /once:\s+(\S+)/.exec(added);
  expect(added.split(token)).toHaveLength(2);
  expect(added).toMatch(/claude mcp add keyporter .* mcp --agent clerk/);
  const settings = added.match(/^ +\{.*/gm).map((line) => JSON.parse(line));
  expect(settings.at(-1).servers.keyporter.url).toBe(`${gateway.url}/mcp`);

  await run(`site add ${orders} --name shop --agents clerk`);
  await run(`site set-login shop --username ${shop.login.username} --password-stdin`, `${shop.login.password}\r\n`);
  expect((await run(`read ${orders} --agent clerk --find #1200`)).stdout).toContain(shop.orders[199].total);
  expect((await run('site ls')).stdout).toMatch(
    /^ID +NAME +URL +ENGINE +VISIBILITY +STATUS +LOGIN +SESSION +USERNAME\n.* shop .* auto +private +active +yes +yes +backoffice$/m,
  );

  const whole = await keyporter(['read', orders, '--all', '--max-tokens', '1000'], {
    ...local,
    KEYPORTER_TOKEN: token,
  });
  expect(whole.stdout.match(/#1\d{3}/g)).toEqual(shop.orders.map(({ id }) => `#${id}`));
  expect(whole.stdout).not.toContain('cursor');
  const audit = (await run('audit --json --agent clerk --action authenticated_fetch --since 1h --limit 1')).json();
  expect(audit).toMatchObject([{ decision: 'allowed', site: { name: 'shop' } }]);
});

test('the browser stays open between commands, one for each run', async () => {
  const { agent } = await gateway.connect({ url: orders, name: 'browsed', login: shop.login }, { access: 'act' });
  const as = `--agent ${agent.name}`;
  const picture = join(temporaryFolder(), 'order.jpg');
  await run(`browser open ${orders}/1001 ${as}`);
  await run(`browser act select Status shipped ${as}`);
  await run(`browser act - ${as}`, '[{"action":"click","ref":"Save"}]');
  expect(shop.orders[0].status).toBe('shipped');
  expect((await run(`browser read --find saved ${as}`)).stdout).toContain('The order was saved');
  expect((await attempt(`browser read --run other ${as}`)).stderr).toContain('browser_not_open');
  await run(`browser screenshot -o ${picture} ${as}`);
  expect(statSync(picture).size).toBeGreaterThan(1000);
  await run(`browser close ${as}`);
  expect((await run(`tool list_sites ${as}`)).stdout).toContain('browsed');
});

test('a rejected password fails the check, and is tried again only when confirmed', async () => {
  await gateway.connect({
    url: orders,
    name: 'wrong',
    login: { username: 'backoffice', password: 'not the password' },
  });
  const picture = join(temporaryFolder(), 'failure.jpg');
  expect(await attempt('site check wrong')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('wrong_password'),
  });
  expect((await run(`site show wrong --screenshot ${picture}`)).stdout).toMatch(/status +expired/);
  expect(existsSync(picture)).toBe(true);
  await attempt('site check wrong --confirm-password');
  expect(shop.counts.rejections).toBe(2);
});

test('a session is imported from standard input, then reset, revoked and deleted without a question', async () => {
  const session = 'a-session-made-in-another-browser';
  shop.sessions.add(session);
  await gateway.connect({ url: orders, name: 'pasted' });
  expect((await run(`site import pasted - --url ${orders}`, `Cookie: ${SESSION_COOKIE}=${session}`)).stdout).toContain(
    'accepts it',
  );
  expect((await run('site reset pasted --json')).json().hasSession).toBe(false);
  expect((await run('--json site revoke pasted')).json().status).toBe('revoked');
  await run('site rm pasted');
  expect((await attempt('site show pasted --json')).json().code).toBe('not_found');
});

test('an edit changes only what it names', async () => {
  await run(`site add ${shop.url} --name edited --shared --strict --rate 30 --engine basic`);
  const site = (await run('site edit edited --no-strict --rate default --json')).json();
  expect(site).toMatchObject({ shared: true, strict: false, requestsPerMinute: null, engine: 'basic' });
  expect((await attempt('site set-login edited')).stderr).toContain('--password-stdin');
  const stored = await run(
    'site set-login edited --password-stdin --totp-stdin --untried --json',
    'a password\nJBSWY3DPEHPK3PXP\n',
  );
  expect(stored.json()).toMatchObject({ hasLogin: true, hasTotp: true });
});

test('only the picked logins become sites', async () => {
  const csv = 'name,url,username,password\nOne,https://one.test/,a,pw-one\nTwo,https://two.test/,b,pw-two\n';
  const listed = await run('site import-logins -', csv);
  expect(listed.stdout).toMatch(/two\.test.*Nothing was added/s);
  expect(listed.stdout).not.toContain('pw-');
  await run('site import-logins - --pick two.test', csv);
  const urls = (await gateway.owner.call('GET /api/v1/sites')).map(({ url }) => url);
  expect(urls.filter((url) => url.includes('.test'))).toEqual(['https://two.test/']);
});

test('granting again switches a grant on and keeps its limits', async () => {
  const { agent, site } = await gateway.connect({ url: orders, name: 'granted' });
  const pair = `${agent.name} ${site.name}`;
  expect((await run(`grant add ${pair} --off --access act --paths /a,/b --expires 2h`)).stdout).toMatch(
    /act +off +\/a,\/b +\d{4}-/,
  );
  await run(`grant add ${pair} --expires never`);
  expect((await run(`grant ls ${pair} --json`)).json()).toMatchObject([
    { enabled: true, access: 'act', paths: ['/a', '/b'], expiresAt: null },
  ]);
  await run(`grant rm ${pair}`);
  expect(await gateway.owner.call('GET /api/v1/grants', { query: { agent: agent.id } })).toEqual([]);
});

test('an agent is rotated, reset and deleted', async () => {
  const agent = await gateway.addAgent();
  const { token } = (await run(`agent token ${agent.name} --rotate --json`)).json();
  await expect(agent.client.call('GET /api/v1/tools')).rejects.toMatchObject({ code: 'unauthenticated' });
  await gateway.clientFor(token).call('GET /api/v1/tools');
  await run(`agent reset ${agent.name}`);
  await run(`agent rm ${agent.name}`);
  expect((await run('agent ls')).stdout).not.toContain(agent.name);
});

test('a file is saved byte for byte, for its owner alone', async () => {
  const content = '{ "total":  1.10 }\n';
  const files = await serve((_, response) => response.setHeader('content-type', 'application/json').end(content));
  onTestFinished(() => files.close());
  await gateway.connect({ url: files.url, name: 'files' });
  const file = join(temporaryFolder(), 'report.json');
  await run(`read ${files.url}/report.json -o ${file}`);
  expect(readFileSync(file, 'utf8')).toBe(content);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('doctor finds nothing wrong with a new installation', async () => {
  expect((await run('doctor --json')).json().length).toBeGreaterThan(3);
});
