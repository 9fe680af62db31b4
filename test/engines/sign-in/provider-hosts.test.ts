import { expect, test } from 'vitest';
import { PROVIDER_ORIGINS } from '../../../src/contract/providers.ts';
import { maySendPassword, providerAt } from '../../../src/core/policy/password.ts';
import { ownPart } from '../../../src/core/sites/reach.ts';
import { closeViewsAfter, eventually } from '../../features/live-view/support.ts';
import { useGateway } from '../../support/fixtures.ts';
import { backTo, federated, google, googlePassages, microsoft, microsoftPassages } from './providers.ts';
import { admit, form, members, PRIVATE, pages, passwordsSeen, redirect, site } from './site.ts';
import { PASSWORD, USERNAME } from './task.ts';

const none = () => ({ google: [] as string[], microsoft: [] as string[] });
const providers = { ...none(), passages: none() };
const gateway = useGateway({}, { providers });
const login = { username: USERNAME, password: PASSWORD };

/** A site with a form of its own and a button for the provider, and further hosts. */
async function setUp<Host extends string>(name: 'google' | 'microsoft', ...names: Host[]) {
  const provider = await pages({}, 'provider.test');
  const server = await site({
    '/login': `<a href="/start">Sign in with ${name}</a>`,
    '/start': redirect(`${provider.url}/authorize`),
    '/callback': admit(),
  });
  const started = await Promise.all(names.map(async (host) => [host, await pages({}, `${host}.test`)] as const));
  const hosts = Object.fromEntries(started) as Record<Host, typeof provider>;
  const at = Object.fromEntries(started.map(([host, { url }]) => [host, url])) as Record<Host, string>;
  providers[name] = [provider.url];
  return { provider, server, hosts, at, url: `${server.url}/private`, done: backTo(server.url) };
}

test.each(['google', 'microsoft'] as const)(
  "%s's other hosts load, get no password, and keep no cookie",
  async (name) => {
    const { provider, server, hosts, at, url, done } = await setUp(
      name,
      'youtube',
      'country',
      'gds',
      'account',
      'privacy',
    );
    const { start, ...routes } = name === 'google' ? googlePassages(at, done) : microsoftPassages(at, done);
    Object.assign(provider.routes, name === 'google' ? google(start, 'someone@else.test') : microsoft(start));
    const passed = Object.entries(routes).map(([host, own]) => {
      Object.assign(hosts[host as keyof typeof hosts].routes, own);
      return hosts[host as keyof typeof hosts];
    });
    providers.passages[name] = passed.map((host) => host.url);
    const pixels = [provider, ...passed].map((host) => `<img src="${host.url}/pixel">`).join('');
    server.routes['/orders'] = members(redirect('/login'), PRIVATE + pixels);

    const { read, tool } = await gateway.connect({ url, login: { ...login, provider: name } });
    expect(await read(url)).toContain('MARKER');
    await tool('browser_open', { url: `${server.url}/orders` });
    expect([server, ...passed].flatMap(passwordsSeen)).toEqual([]);
    const seen = [provider, ...passed].flatMap((host) => host.seen);
    expect(seen.filter((request) => /^\/(?:no$|password)/.test(request.url))).toEqual([]);
    expect(seen.filter((request) => request.url === '/pixel').map(({ headers }) => headers.cookie)).toEqual(
      Array(passed.length + 1).fill(undefined),
    );
  },
);

test('a login that is not marked is told so, whether or not the origin is approved', async () => {
  const { provider, url, done } = await setUp('google');
  Object.assign(provider.routes, google(done, USERNAME));
  for (const signInOrigins of [[], [provider.url]]) {
    const { read, status } = await gateway.connect({ url, login, signInOrigins });
    await expect(read(url)).rejects.toThrow('--provider google');
    expect((await status()).problem).toMatchObject({ code: 'unapproved_origin', provider: 'google' });
  }
  expect(passwordsSeen(provider)).toEqual([]);
});

test('the live view names the provider of a blocked origin, and marks the login', async () => {
  closeViewsAfter(gateway);
  const { provider, server, done } = await setUp('google');
  Object.assign(provider.routes, google(done, USERNAME));
  const { site, status } = await gateway.connect({ url: `${server.url}/start`, login });
  const open = () => gateway.owner.call('POST /api/v1/sites/{id}/live-view', { id: site.id });
  const { id } = await open();
  await eventually(async () => expect((await open()).providers).toEqual({ [provider.url]: 'google' }));
  await gateway.owner.call('POST /api/v1/live-views/{id}/provider', { id, body: { provider: 'google' } });
  expect(await open()).toMatchObject({ id, origin: provider.url, blocked: [] });
  expect((await status()).provider).toBe('google');
});

test("a company's own page is named, and gets the password once it is approved", async () => {
  const { provider, server, hosts, at, url, done } = await setUp('microsoft', 'company');
  const routes = federated({ ...at, provider: provider.url }, done);
  Object.assign(provider.routes, routes.provider);
  Object.assign(hosts.company.routes, routes.company);
  const { site, read, status } = await gateway.connect({ url, login: { ...login, provider: 'microsoft' } });
  await expect(read(url)).rejects.toThrow(`--add-sign-in-origin ${at.company}`);
  expect((await status()).problem).not.toHaveProperty('provider');
  expect(hosts.company.seen).toEqual([]);

  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { signInOrigins: [at.company] } });
  expect(await read(url)).toContain('MARKER');
  expect([server, provider, hosts.company].map((host) => passwordsSeen(host).length)).toEqual([0, 0, 1]);
});

test.each(['before', 'as the reply address of'])("a site's broker %s the provider gets no password", async (where) => {
  const { provider, server, hosts, at, url } = await setUp('google', 'broker');
  const query = where === 'before' ? '' : `?redirect_uri=${at.broker}/form`;
  server.routes['/start'] = redirect(query ? `${provider.url}/authorize${query}` : `${at.broker}/start`);
  Object.assign(hosts.broker.routes, { '/start': redirect(`${provider.url}/authorize`), '/form': form() });
  provider.routes['/authorize'] = redirect(`${at.broker}/form`);
  const { read } = await gateway.connect({ url, login: { ...login, provider: 'google' }, signInOrigins: [at.broker] });
  await expect(read(url)).rejects.toThrow();
  expect(hosts.broker.seen.map((request) => request.url)).toContain('/form');
  expect(passwordsSeen(hosts.broker)).toEqual([]);
});

test.each([
  ['https://accounts.google.co.uk', 'google'],
  ['https://accounts.youtube.com', 'google'],
  ['https://account.live.com', 'microsoft'],
  ['https://privacynotice.account.microsoft.com', 'microsoft'],
  ['https://accounts.google.com.example.net', undefined],
  ['https://accounts.google.co.de', undefined],
  ['https://accounts.google.xyz', undefined],
  ['http://accounts.google.de', undefined],
] as const)('%s is a passage of %s', (origin, name) => {
  expect(providerAt(PROVIDER_ORIGINS, origin)).toBe(name);
  const rules = { domains: [], signInOrigins: [origin], pinnedOrigin: null, federated: new Set([origin]) };
  for (const provider of [null, 'google', 'microsoft'] as const)
    expect(maySendPassword({ ...rules, provider }, origin, PROVIDER_ORIGINS)).toBe(name === undefined);
});

test("a boundary that covers a provider's host does not keep its cookies", () => {
  const cookies = ['.youtube.com', 'accounts.youtube.com', '.accounts.youtube.com'].map((domain) => ({ domain }));
  const origins = [{ origin: 'https://accounts.youtube.com' }, { origin: 'https://www.youtube.com' }];
  const { state } = ownPart({ domains: ['youtube.com'] } as never, { cookies, origins } as never);
  expect(state).toEqual({ cookies: [cookies[0]], origins: [origins[1]] });
});
