import { pino } from 'pino';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { KeyporterError } from '../../../src/contract/errors.ts';
import { HttpProxy } from '../../../src/features/network/http-proxy.ts';
import { readProxySetting } from '../../../src/features/network/proxy-setting.ts';
import { authorityFile, secureSite, trustedIdentity } from '../../engines/chromium/https.ts';
import { site } from '../../engines/chromium/pages.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';
import { PROXY_SECRETS, startProxy } from '../../support/proxy.ts';
import { echo, startSlack } from '../channels/services.ts';
import { sharedSettings, startNode } from '../cluster/node.ts';
import { grant, scriptedAgent } from '../runner/support.ts';

const proxy = await startProxy();
const hook = await serve((_request, response) => response.end());
const gateway = useGateway(
  { KEYPORTER_PROXY: proxy.url, KEYPORTER_WEBHOOK_URL: hook.url },
  { connect: () => Promise.reject(new Error('Nothing may go around the proxy')) },
);
afterAll(() => Promise.all([proxy.close(), hook.close()]));
afterEach(() => {
  proxy.state.answer = () => undefined;
  proxy.state.scheme = 'Basic';
});

const failureOf = (call: Promise<unknown>) =>
  call.then(
    (value) => expect.fail(JSON.stringify(value)),
    (error) => error,
  );
const target = { host: 'shop.example.com', port: 443, secure: true };
const alone = (url: string, timeoutMs?: number) =>
  new HttpProxy(readProxySetting({ KEYPORTER_PROXY: url }), pino({ enabled: false }), timeoutMs);

test('a sign-in, both engines and WebSockets go through the proxy, and no site sees its password', async () => {
  const script = `<script>new WebSocket('ws://' + location.host).onmessage = ({ data }) => document.body.append(data)</script>`;
  const portal = await using(startPortal({ pages: { '/live': (_, response) => response.end(signedInPage(script)) } }));
  new WebSocketServer({ server: portal.server }).on('connection', (socket) =>
    socket.send('Pushed text', () => socket.close()),
  );
  const { read, tool } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN }, { access: 'act' });
  expect(await read(`${portal.url}/orders`)).toContain('Private text of /orders');
  const opened = await tool('browser_open', { url: `${portal.url}/live` });
  const waited = await tool('browser_act', { steps: [{ action: 'wait', text: 'Pushed text' }] });
  expect(opened.text + waited.text).toContain('Pushed text');
  expect(proxy.asked).toContain(portal.host);
  for (const secret of PROXY_SECRETS) expect(JSON.stringify(portal.seen)).not.toContain(secret);
});

test("models, channels and the operator's webhook go through it", async () => {
  const { agent } = await scriptedAgent(gateway, echo);
  expect(await (await startSlack(gateway, agent)).ask('hello')).toBe('Heard hello');
  await gateway.parts.events.emit('person-needed', { id: 's', name: 'Shop' }, new KeyporterError('captcha', 'Help.'));
  await expect.poll(() => hook.seen.length).toBe(1);
  expect(proxy.asked).toContain(hook.host);
});

test("a model's error names the proxy, and a refusal is not tried again", async () => {
  const { run } = await scriptedAgent(gateway, ['Hello']);
  proxy.state.answer = () => 403;
  proxy.asked.length = 0;
  expect(JSON.stringify(await run())).toContain('The proxy blocks');
  expect(proxy.asked).toHaveLength(1);
});

test.each(['basic', 'advanced'] as const)(
  'in the %s engine, nothing that the proxy says is a page or a wall',
  async (engine) => {
    let marks: [number, object] | undefined;
    const blocked = (_, response) =>
      marks
        ? response.writeHead(...marks).end('<h1>Proxy page</h1><form><input name="user"><input type="password"></form>')
        : response.end(signedInPage('Private text'));
    const portal = await using(startPortal({ pages: { '/page': blocked } }));
    const { read, status } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN, engine });
    const url = `${portal.url}/page`;
    await read(url);
    const outcome = async () => {
      proxy.cut();
      await new Promise((closed) => setTimeout(closed, 20));
      const { code, message } = await failureOf(read(url));
      for (const text of [...PROXY_SECRETS, 'Proxy page']) expect(message).not.toContain(text);
      return `${code} ${message}`;
    };
    for (const [answer, said] of [
      [407, /^proxy_refused .*does not accept the user and password/],
      [403, /^proxy_refused The proxy blocks 127.0.0.1.*NO_PROXY/],
      [302, /^proxy_refused/],
      [503, /^site_unreachable The proxy could not reach/],
    ] as const) {
      proxy.state.answer = () => answer;
      expect(await outcome()).toMatch(said);
      proxy.state.answer = () => undefined;
      if (answer === 407) await gateway.owner.call('GET /api/v1/doctor');
    }
    // A proxy that inspects TLS answers inside the tunnel.
    for (marks of [
      [403, { 'x-squid-error': 'ERR_ACCESS_DENIED 0' }],
      [403, { 'proxy-status': 'corp; error=http_request_denied' }],
      [407, { 'proxy-authenticate': 'Basic realm="corp"' }],
      [511, {}],
    ] as [number, object][])
      expect(await outcome()).toMatch(/^proxy_refused/);
    marks = undefined;
    expect(await read(url)).toContain('Private text');
    expect([(await status()).status, portal.state.signIns]).toEqual(['active', 1]);
    for (const secret of PROXY_SECRETS) expect(gateway.storedText()).not.toContain(secret);
  },
);

test("the proxy's login is masked where a page quotes it", async () => {
  const quoted = `Proxy-Authorization: Basic ${PROXY_SECRETS.at(-1)}`;
  const shop = await site({
    '/': `<p>${quoted}</p><a href="mailto:a@b.test?body=${encodeURIComponent(quoted)}">Mail</a>`,
  });
  const text = await (await gateway.connect({ url: shop.url })).read(shop.url);
  expect(text).toContain('Basic [redacted]');
  expect(text).not.toContain(PROXY_SECRETS.at(-1).slice(0, 30));
});

test('a click that ends at a block page fails, and the page is not shown', async () => {
  const shop = await site({
    '/': '<a href="/blocked">Onward</a>',
    '/blocked': (response) => response.writeHead(403, { server: 'Zscaler/6.2' }).end('<h1>Proxy page</h1>'),
  });
  const { tool } = await gateway.connect({ url: shop.url });
  await tool('browser_open', { url: shop.url });
  const { code, message } = await failureOf(tool('browser_act', { steps: [{ action: 'click', ref: 'Onward' }] }));
  expect(code).toBe('proxy_refused');
  const { text } = await tool('browser_read');
  expect(text).toContain('The proxy blocks');
  expect(message + text).not.toContain('Proxy page');
});

test('a name that does not resolve here is left to the proxy, and an unknown authority is named in both engines', async () => {
  const { port } = await secureSite();
  const url = `https://shop.example.com:${port}/`;
  const { read, tool } = await gateway.connect({ url });
  for (const call of [() => read(url), () => tool('browser_open', { url })]) {
    const { code, message } = await failureOf(call());
    expect(`${code} ${message}`).toMatch(/^site_tls_error .*proxy inspects TLS.*NODE_EXTRA_CA_CERTS/);
  }
  expect(proxy.asked).toContain(`shop.example.com:${port}`);
});

test("with the company's authority, both engines work through an https:// proxy, and still refuse a forged site", async () => {
  const secure = await using(startProxy(trustedIdentity));
  const settings = { KEYPORTER_PROXY: secure.url, NODE_EXTRA_CA_CERTS: authorityFile, KEYPORTER_LOG_LEVEL: 'debug' };
  const node = await using(startNode({ ...sharedSettings(''), ...settings }));
  const agent = await node.owner.call('POST /api/v1/agents', { body: { name: 'reader' } });
  const outcomes: string[] = [];
  for (const { url } of [await secureSite(), await secureSite({}, { trusted: false }), await site()]) {
    await grant(node.owner, agent, await node.owner.call('POST /api/v1/sites', { body: { url } }));
    for (const tool of ['authenticated_fetch', 'browser_open']) {
      const calling = node.as(agent.token).tool(tool, { url });
      outcomes.push(
        await calling.then(
          ({ text }) => `${/Some page/.exec(text)}`,
          ({ code }) => code,
        ),
      );
    }
  }
  expect(outcomes).toEqual(['Some page', 'Some page', 'site_tls_error', 'site_tls_error', 'Some page', 'Some page']);
  expect(await node.owner.call('GET /api/v1/doctor')).toContainEqual(
    expect.objectContaining({ name: 'proxy', ok: true }),
  );
  for (const secret of PROXY_SECRETS) expect(node.logged.join()).not.toContain(secret);
});

test('each way in which a proxy can fail has its own advice', async () => {
  const said = async (url = proxy.url, timeoutMs?: number) => {
    const { code, message } = await failureOf(alone(url, timeoutMs).tunnel(target, target.host));
    return `${code} ${message}`;
  };
  proxy.state.answer = () => 'hang';
  expect(await said(proxy.url, 100)).toMatch(/^\w+_unreachable .*timed out/);
  expect(await said(`http://${proxy.host}`)).toMatch(/^proxy_refused .*wants a user and password.*KEYPORTER_PROXY/);
  proxy.state.answer = () => 'garbage';
  expect(await said()).toMatch(/^proxy_unreachable .*does not speak HTTP/);
  proxy.state.scheme = 'NTLM';
  expect(await said()).toMatch(/^proxy_refused .*wants NTLM.*local relay/);
  const unknown = await startProxy(trustedIdentity);
  expect(await said(unknown.url)).toMatch(/^proxy_unreachable .*NODE_EXTRA_CA_CERTS/);
  unknown.close();
  expect(await said(unknown.url)).toMatch(/^proxy_unreachable .*ECONNREFUSED.*Check that it is running/);
  expect(await codeOf(alone(unknown.url).check())).toBe('proxy_unreachable');
});

test('a rejected password is sent twice at most, until the doctor finds it good again', async () => {
  const own = await using(startProxy());
  const through = alone(own.url);
  const reach = (host: string) =>
    through.tunnel({ ...target, host, port: hook.port }, host).then(
      (socket) => socket.destroy() && 'open',
      ({ message }) => /blocks|does not accept/.exec(message)?.[0],
    );
  const reachMany = async () => [...new Set(await Promise.all([...'aabbcdef'].map((name) => reach(`${name}.test`))))];
  own.state.answer = () => 407;
  expect([await reachMany(), await reachMany()]).toEqual([['does not accept'], ['does not accept']]);
  expect(await codeOf(through.check())).toBe('proxy_refused');
  expect(own.rejected.splice(0)).toHaveLength(3);
  // Squid asks for another login where this one may not go.
  own.state.answer = (host) => (/^[bcd]/.test(host) ? 407 : undefined);
  expect(await reach('a.test')).toBe('does not accept');
  await through.check();
  expect([await reachMany(), await reachMany()]).toEqual([
    ['open', 'blocks'],
    ['open', 'blocks'],
  ]);
  // The password is changed while the gateway runs.
  own.state.answer = () => 407;
  own.rejected.length = 0;
  expect([await reach('a.test'), await reachMany()]).toEqual(['does not accept', ['does not accept']]);
  expect(own.rejected).toHaveLength(2);
});

test('a resolver that is silent is waited for once, and one that answers is always asked', async () => {
  const through = alone(proxy.url, 10);
  const [silent, answering] = [vi.fn(() => new Promise<string[]>(() => undefined)), vi.fn(async () => ['10.0.0.1'])];
  for (let round = 0; round < 2; round++) {
    expect(await through.lookUp('a.example.com', silent)).toEqual([]);
    expect(await through.lookUp('b.example.com', answering)).toEqual(['10.0.0.1']);
  }
  expect([silent.mock.calls.length, answering.mock.calls.length]).toEqual([1, 2]);
});
