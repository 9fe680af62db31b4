import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { generate } from 'selfsigned';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { temporaryFolder } from '../cli/command.ts';
import { sharedSettings, startNode } from '../features/cluster/node.ts';
import { grant } from '../features/runner/support.ts';
import { using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { LOGIN, signedInPage, startPortal } from '../support/portal.ts';

const SQUID = '/usr/sbin/squid';
const PASSWORD = 'squid p@ss/word';
const LIVE = `<script>new WebSocket('wss://' + location.host).onmessage = ({ data }) => document.body.append(data)</script>`;

beforeAll(() => {
  if (!existsSync(SQUID)) throw new Error('Install Squid: apt-get install --no-install-recommends squid-openssl');
});

const named = (value: string) => [{ name: 'commonName', value }];
const authority = (name: string) =>
  generate(named(name), { algorithm: 'sha256', extensions: [{ name: 'basicConstraints', cA: true }] });
const [company, sites] = [await authority('Company CA'), await authority('Sites CA')];
const leaf = await generate(named('localhost'), {
  algorithm: 'sha256',
  ca: { key: sites.private, cert: sites.cert },
  extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'localhost' }] }],
});

async function startSite() {
  const portal = await using(startPortal({ pages: { '/live': (_, response) => response.end(signedInPage(LIVE)) } }));
  new WebSocketServer({ server: portal.server }).on('connection', (socket) =>
    socket.send('Pushed', () => socket.close()),
  );
  const front = createServer({ key: leaf.private, cert: leaf.cert }, (socket) =>
    portal.server.emit('connection', socket),
  );
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void front.close());
  const { port } = front.address() as { port: number };
  return { portal, port, url: `https://localhost:${port}` };
}

/** It listens on loopback, and reaches one port there. */
async function startSquid(sitePort: number, inspects: boolean) {
  const folder = temporaryFolder();
  chmodSync(folder, 0o777);
  const file = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const { port, close } = await serve(() => undefined);
  await close();
  const bump = `ssl-bump tls-cert=${file('company.pem', `${company.cert}\n${company.private}`)}`;
  const settings = `
    http_port 127.0.0.1:${port} ${inspects ? bump : ''}
    ${inspects ? 'ssl_bump bump all' : ''}
    sslcrtd_program /usr/lib/squid/security_file_certgen
    tls_outgoing_options cafile=${file('sites.pem', sites.cert)}
    http_upgrade_request_protocols websocket allow all
    auth_param basic program /usr/lib/squid/basic_ncsa_auth ${file('users', `gateway:${execFileSync('openssl', ['passwd', '-apr1', PASSWORD])}`)}
    acl known proxy_auth REQUIRED
    acl here dst 127.0.0.1
    acl site port ${sitePort}
    acl forbidden urlpath_regex ^/forbidden
    http_access deny !known
    http_access deny forbidden
    http_access allow site here
    http_access deny all
    hosts_file ${file('hosts', '127.0.0.1 localhost\n')}
    dns_nameservers 127.0.0.1
    visible_hostname localhost
    pinger_enable off
    cache deny all
    pid_filename none
    access_log stdio:${folder}/access.log
    cache_log ${folder}/cache.log
    shutdown_lifetime 0 seconds`;
  const squid = spawn(SQUID, ['-N', '-n', `test${port}`, '-f', file('squid.conf', settings)], { stdio: 'inherit' });
  const exited = once(squid, 'exit');
  const stop = async () => void (await Promise.all([exited, squid.kill()]));
  onTestFinished(stop);
  const logOf = (name: string) => readFileSync(join(folder, name), 'utf8');
  await expect.poll(() => logOf('cache.log'), { timeout: 60_000 }).toMatch(/Accepting .*connections/);
  const urlWith = (password: string) => `http://gateway:${encodeURIComponent(password)}@127.0.0.1:${port}`;
  return { urlWith, stop, file, accesses: () => logOf('access.log') };
}

async function startGateway(settings: Record<string, string>) {
  const node = await using(startNode({ ...sharedSettings(''), ...settings }));
  const agent = await node.owner.call('POST /api/v1/agents', { body: { name: 'reader' } });
  const add = async (url: string, login?: typeof LOGIN) =>
    grant(node.owner, agent, await node.owner.call('POST /api/v1/sites', { body: { url, login } }), 'act');
  const call = (tool: string, input: Record<string, unknown>) =>
    node
      .as(agent.token)
      .tool(tool, input)
      .then(
        ({ text }) => text,
        ({ code, message }) => `${code} ${message}`,
      );
  async function expectBoth(url: string, said: RegExp) {
    for (const tool of ['authenticated_fetch', 'browser_open']) expect(await call(tool, { url }), tool).toMatch(said);
  }
  return { node, add, call, expectBoth };
}

test.each([false, true])(
  'both engines work through Squid, and tell its refusals (inspecting TLS: %s)',
  async (inspects) => {
    const [site, other] = [await startSite(), await startSite()];
    const squid = await startSquid(site.port, inspects);
    const NODE_EXTRA_CA_CERTS = squid.file('trusted.pem', (inspects ? company : sites).cert);
    const gateway = await startGateway({ KEYPORTER_PROXY: squid.urlWith(PASSWORD), NODE_EXTRA_CA_CERTS });
    await gateway.add(`${site.url}/home`, LOGIN);
    await gateway.expectBoth(`${site.url}/orders`, /Private text of \/orders/);
    expect(await gateway.call('browser_open', { url: `${site.url}/live` })).toContain('Pushed');
    if (inspects) await gateway.expectBoth(`${site.url}/forbidden`, /^proxy_refused The proxy blocks/);
    await gateway.add(other.url);
    await gateway.expectBoth(other.url, /^proxy_refused The proxy blocks/);
    expect([site.portal.state.signIns, other.portal.seen]).toEqual([1, []]);

    const mistaken = await startGateway({ KEYPORTER_PROXY: squid.urlWith('mistaken'), NODE_EXTRA_CA_CERTS });
    await mistaken.add(site.url);
    await mistaken.expectBoth(site.url, /^proxy_refused .*407/);
    const untrusting = await startGateway({ KEYPORTER_PROXY: squid.urlWith(PASSWORD), NODE_EXTRA_CA_CERTS: '' });
    await untrusting.add(site.url);
    await untrusting.expectBoth(site.url, /^site_tls_error .*NODE_EXTRA_CA_CERTS/);

    await squid.stop();
    await gateway.expectBoth(`${site.url}/later`, /^proxy_unreachable/);
    expect(squid.accesses()).toContain(
      inspects ? `GET ${site.url}/orders gateway` : `CONNECT localhost:${site.port} gateway`,
    );
    expect(gateway.node.logged.join()).not.toContain('p@ss');
  },
);
