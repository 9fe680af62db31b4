import { describe, expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { maySendPassword, mayTypePassword, type Provider } from '../../../src/core/policy/password.ts';
import { judgeOnly, useBrowsers } from '../../support/browser.ts';
import { backTo, company, google, microsoft } from './providers.ts';
import { admit, form, pages, passwordsSeen, type Route, redirect, site } from './site.ts';
import { PASSWORD, signInAt, USERNAME } from './task.ts';

const browsers = useBrowsers();
const BUTTONS = '<a href="/facebook">Continue with Facebook</a><a href="/start">Sign in with Company SSO</a>';

async function setUp(login: string, routesOf: (done: Route) => Record<string, Route> = company) {
  const provider = await pages({}, 'id.test');
  const server = await site({ '/login': login, '/start': redirect(`${provider.url}/authorize`), '/callback': admit() });
  Object.assign(provider.routes, routesOf(backTo(server.url)));
  return { provider, server, address: `${server.url}/private`, open: () => browsers.open([server, provider]) };
}

test.each([
  ['a button', BUTTONS],
  ['a button beside the site’s own form', form() + BUTTONS],
  ['a redirect', '<meta http-equiv="refresh" content="0;url=/start">'],
])('through %s to the provider, its consent page and back', async (_, login) => {
  const { provider, server, address, open } = await setUp(login);
  const result = await signInAt(await open(), address, { signInOrigins: [provider.url] });
  expect(result).toMatchObject({ outcome: 'signed_in', passwordOrigin: provider.url });
  expect(passwordsSeen(server)).toEqual([]);
});

test('in a popup', async () => {
  const login = `<button onclick="window.open('/start')">Sign in with SSO</button><script>onmessage = () => location.href = '/callback'</script>`;
  const { provider, address, open } = await setUp(login, () =>
    company(`<script>opener.postMessage('', '*'); close()</script>`),
  );
  const browser = await open();
  expect((await signInAt(browser, address, { signInOrigins: [provider.url] })).outcome).toBe('signed_in');
  expect(browser.tabs.map((tab) => tab.url)).toEqual([address]);
});

test('a provider that still knows the browser needs no password', async () => {
  const { provider, address, open } = await setUp(BUTTONS, (done) => ({ '/authorize': done }));
  expect(await signInAt(await open(), address, { signInOrigins: [provider.url] })).toEqual({
    outcome: 'signed_in',
    basic: false,
  });
});

test('a provider that is not approved is named, and never visited', async () => {
  const { provider, server, address } = await setUp(BUTTONS);
  const result = await signInAt(await browsers.open([server, provider], { judge: judgeOnly([server]) }), address);
  expect(result).toMatchObject({ outcome: 'unapproved_origin', origin: provider.url, submitted: false });
  expect(provider.seen).toEqual([]);
});

test('the site’s own form is used when its button leads to no approved origin', async () => {
  const { server, address } = await setUp(form() + BUTTONS);
  const result = await signInAt(await browsers.open([server]), address, { signInOrigins: ['https://other.test'] });
  expect(result).toMatchObject({ outcome: 'signed_in', passwordOrigin: server.url });
});

describe.each<[Provider, string, (done: Route) => Record<string, Route>]>([
  ['google', 'that remembers the account', (done) => google(done, USERNAME)],
  ['google', 'that remembers another account', (done) => google(done, `m${USERNAME}`)],
  ['microsoft', 'that asks to stay signed in', microsoft],
])('a stand-in for %s %s', (name, _, routesOf) => {
  async function attempt(marked: Provider | undefined, ownForm: string) {
    const { provider, server, address, open } = await setUp(
      `${ownForm}<a href="/start">Sign in with ${name}</a>`,
      routesOf,
    );
    const rules = {
      domains: [new URL(server.url).host],
      signInOrigins: [],
      provider: marked ?? null,
      pinnedOrigin: null,
    };
    const origins = { google: [], microsoft: [], [name]: [provider.url] };
    const result = await signInAt(await open(), address, {
      login: { username: USERNAME, password: new Secret(PASSWORD), provider: marked },
      mayReceivePassword: (origin) => mayTypePassword(rules, origin, origins),
      maySendPassword: (origin) => maySendPassword(rules, origin, origins),
    });
    return { result, provider, server };
  }

  test('gets the password of a login marked as its own, and the site does not', async () => {
    const { result, provider, server } = await attempt(name, form());
    expect(result).toMatchObject({ outcome: 'signed_in', passwordOrigin: provider.url });
    expect(passwordsSeen(server)).toEqual([]);
    expect(provider.seen.map(({ url }) => url)).not.toContain('/no');
  });

  test('gets no other password', async () => {
    const { result, provider } = await attempt(undefined, '');
    expect(result).toMatchObject({ outcome: 'unapproved_origin', origin: provider.url });
    expect(passwordsSeen(provider)).toEqual([]);
  });
});
