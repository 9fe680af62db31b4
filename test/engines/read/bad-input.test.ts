import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve, type TestServer } from '../../support/http.ts';

const gateway = useGateway();
let site: TestServer;
let other: TestServer;
let read: (url: string, more?: object) => Promise<string>;

beforeAll(async () => {
  other = await serve((_, response) => response.end('Elsewhere'));
  const bomb = gzipSync(Buffer.alloc(60 * 2 ** 20));
  const to = (location: string) => ({ status: 302, headers: { location } });
  const replies: Record<string, { status?: number; headers?: object; body?: string | Buffer }> = {
    '/out': to(other.url),
    '/out-later': to('/out'),
    '/refresh-out': { body: `<meta http-equiv="refresh" content="0;url=${other.url}">` },
    '/loop': to('/loop'),
    '/to-file': to('file:///etc/passwd'),
    '/to-logout': to('/logout'),
    '/to-nonsense': to('http://'),
    '/huge': { headers: { 'content-length': 2 ** 31 }, body: 'x' },
    '/bomb': { headers: { 'content-encoding': 'gzip' }, body: bomb },
    '/damaged': { headers: { 'content-encoding': 'gzip' }, body: 'not gzip' },
    '/gzip': { headers: { 'content-encoding': 'gzip' }, body: gzipSync('<p>Crème</p>') },
    '/br': { headers: { 'content-encoding': 'br' }, body: brotliCompressSync('<p>Crème</p>') },
    '/latin': {
      headers: { 'content-type': 'text/html; charset=iso-8859-1' },
      body: Buffer.from('<p>Crème</p>', 'latin1'),
    },
    '/moved': to('/gzip'),
    '/program': { headers: { 'content-type': 'application/x-msdownload' }, body: Buffer.from([77, 90, 0, 0, 1]) },
  };
  site = await serve(({ url }, response) => {
    const pour = () => void (response.destroyed || response.write(Buffer.alloc(2 ** 20), pour));
    if (url === '/endless') return pour();
    const { status = 200, headers, body = '<p>Fine</p>' } = replies[url] ?? {};
    response.writeHead(status, { ...headers }).end(body);
  });
  ({ read } = await gateway.connect({ url: site.url, engine: 'basic' }));
});
afterAll(() => Promise.all([site.close(), other.close()]));

test.each([
  ['/out', 'redirect_outside_boundary'],
  ['/out-later', 'redirect_outside_boundary'],
  ['/refresh-out', 'redirect_outside_boundary'],
  ['/loop', 'redirect_loop'],
  ['/to-file', 'scheme_not_allowed'],
  ['/to-logout', 'action_link'],
  ['/to-nonsense', 'site_error'],
  ['/huge', 'response_too_large'],
  ['/endless', 'response_too_large'],
  ['/bomb', 'compression_bomb'],
  ['/damaged', 'unreadable_content'],
])('%s gets %s, nothing leaves the boundary, and the gateway keeps serving', async (path, code) => {
  expect(await codeOf(read(site.url + path))).toBe(code);
  expect(other.seen).toEqual([]);
  expect(await read(site.url)).toContain('Fine');
});

test('a file of a type that is not read is kept, and the result says both', async () => {
  expect(await read(`${site.url}/program`)).toMatch(/^Kept as file\d+ .*\nIt can be uploaded, but not read/);
});

test.each(['/gzip', '/br', '/latin', '/moved'])('%s is decoded', async (path) => {
  expect(await read(site.url + path)).toContain('Crème');
});

test('reads share a kept-alive connection', async () => {
  let connections = 0;
  site.server.on('connection', () => connections++);
  for (let count = 0; count < 10; count++) await read(site.url);
  expect(connections).toBeLessThan(3);
});

test.each([
  ['http://[', 'invalid_url'],
  ['https://user:hunter2@example.com', 'credentials_in_url'],
  ['ftp://example.com', 'scheme_not_allowed'],
  ['https://unapproved.example', 'outside_boundary'],
])('reading %s gets %s', async (url, code) => {
  await expect(read(url)).rejects.toMatchObject({ code, message: expect.not.stringContaining('hunter2') });
});

test('a slow server and one that is down each get their own code', async () => {
  const impatient = await using(startTestGateway({}, { responseMs: 300 }));
  const slow = await serve((_, response) => response.write('<p>'));
  const connected = await impatient.connect({ url: slow.url });
  expect(await codeOf(connected.read(slow.url))).toBe('site_timeout');
  await slow.close();
  expect(await codeOf(connected.read(slow.url))).toBe('site_unreachable');
});

test('a site that could never be reached, or is too wide, is refused when it is added', async () => {
  const connect = () => Promise.reject(new Error('nothing may be dialled'));
  const closed = await using(
    startTestGateway({ KEYPORTER_ALLOW_PRIVATE: '' }, { connect, resolve: async () => ['10.0.0.7'] }),
  );
  const add = (body: object) => codeOf(closed.owner.call('POST /api/v1/sites', { body: body as never }));
  expect(await add({ url: 'https://10.0.0.1' })).toBe('private_address');
  expect(await add({ url: 'http://localhost:3000' })).toBe('private_address');
  expect(await add({ url: 'https://169.254.169.254' })).toBe('blocked_address');
  expect(await add({ url: 'http://example.com' })).toBe('https_required');
  expect(await add({ url: 'https://example.co.uk', domains: ['co.uk'] })).toBe('public_suffix');
  expect(await add({ url: 'https://example.com', signInUrl: 'https://id.test/' })).toBe('unapproved_origin');
  expect(await add({ url: 'https://example.com', login: { password: 'x', totpSecret: '123456' } })).toBe(
    'invalid_totp_secret',
  );
  expect(await add({ url: 'https://example.com', agents: ['nobody'] })).toBe('not_found');
  expect(await add({ url: 'https://example.com', engin: 'basic' })).toBe('invalid_request');
  expect(await closed.owner.call('GET /api/v1/sites')).toEqual([]);

  const rebound = await closed.connect({ url: 'https://rebound.example' });
  expect(await codeOf(rebound.read('https://rebound.example'))).toBe('private_address');
  expect(await codeOf(gateway.owner.call('POST /api/v1/sites', { body: { url: gateway.url } }))).toBe(
    'blocked_address',
  );
});
