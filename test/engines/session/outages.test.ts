import { expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { LOGIN } from '../../support/portal.ts';
import { type Before, FORM, letPass, PROSE, startShop } from './shop.ts';

const gateway = useGateway();

async function connect({ by = 'login', isFirst = false } = {}) {
  const shop = await startShop();
  const connected = await gateway.connect({ url: `${shop.url}/home`, login: by === 'login' ? LOGIN : undefined });
  const { id } = connected.site;
  if (by === 'session') await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id, body: shop.cookies() });
  const read = () => connected.read(`${shop.url}/home`);
  if (!isFirst) await read();
  shop.attempts = 0;
  return { ...connected, shop, read, check: () => gateway.owner.call('POST /api/v1/sites/{id}/check', { id }) };
}

const onPost =
  (answer: Before): Before =>
  (visit) =>
    visit.posted ? answer(visit) : undefined;
const backToForm = onPost(({ response }) => response.writeHead(302, { location: '/login' }).end());
const unavailable = onPost(({ response }) => response.writeHead(503).end('Service Unavailable'));
const WELL: Before = () => undefined;

test.each<[string, string, Before]>([
  [
    'an error about the database',
    'site_error',
    onPost(() => `<p role="alert">Could not connect to the database.</p>${FORM}`),
  ],
  [
    'an error in an unknown language',
    'sign_in_unverified',
    onPost(() => `<p class="error">ბაზა მიუწვდომელია</p>${FORM}`),
  ],
  ['a 401 without a word', 'sign_in_unverified', onPost(({ response }) => response.writeHead(401).end())],
])('a password that has worked outlasts %s', async (_, code, fault) => {
  const { shop, read, status } = await connect();
  shop.sessions.clear();
  shop.before = fault;
  expect([await codeOf(read()), await codeOf(read())]).toEqual([code, code]);
  expect(shop.attempts).toBeLessThanOrEqual(1);
  expect((await status()).problem).toMatchObject({ code, retryAt: expect.any(String) });
  shop.before = WELL;
  letPass(1);
  expect(await read()).toContain('MARKER');
  expect(await status()).toMatchObject({ status: 'active', problem: null });
});

test('a password has still worked once another origin is approved', async () => {
  const { shop, site, read } = await connect();
  const other = await startShop();
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { signInOrigins: [other.url] } });
  shop.sessions.clear();
  shop.before = backToForm;
  expect(await codeOf(read())).toBe('sign_in_unverified');
});

test('a rejection in an unknown language is known by the label of the password, and sent once', async () => {
  const { shop, read } = await connect();
  const form = FORM.replace('type="password"', 'type="password" aria-label="Jelszó:"');
  shop.sessions.clear();
  shop.before = ({ path, posted }) =>
    path === '/login' ? `${posted ? '<p class="error">Hibás jelszót adott meg</p>' : ''}${form}` : undefined;
  expect(await codeOf(read())).toBe('wrong_password');
  letPass(400);
  expect([await codeOf(read()), shop.attempts]).toEqual(['wrong_password', 1]);
});

test('a notice in an unknown language, where the form was, is an outage', async () => {
  const { shop, site, read } = await connect();
  await gateway.owner.call('POST /api/v1/sites/{id}/reset', { id: site.id });
  shop.before = () => 'Palaamme pian.';
  expect(await codeOf(read())).toBe('site_error');
  shop.before = WELL;
  letPass(0.2);
  expect(await read()).toContain('MARKER');
});

test('answers that say nothing get four attempts in six and a half hours, and then wait for a person', async () => {
  const { shop, read, status } = await connect();
  shop.sessions.clear();
  shop.before = backToForm;
  const attemptsAfter = async (minutes: number) => {
    letPass(minutes);
    await codeOf(read());
    return shop.attempts;
  };
  const counts = [];
  for (const minutes of [0, 0.5, 0.5, 28, 2, 355, 5, 10_000]) counts.push(await attemptsAfter(minutes));
  expect(counts).toEqual([1, 1, 2, 2, 3, 3, 4, 4]);
  expect((await status()).problem).not.toHaveProperty('retryAt');
});

test('a site that says it is down is tried for as long as that lasts', async () => {
  const { shop, read } = await connect();
  shop.sessions.clear();
  shop.before = unavailable;
  for (let round = 0; round < 5; round++) {
    expect(await codeOf(read())).toBe('site_error');
    letPass(5);
  }
  shop.before = WELL;
  expect(await read()).toContain('MARKER');
  expect(shop.attempts).toBe(6);
});

test('a first sign-in outlasts a 503, and a person need not wait', async () => {
  const { shop, read, check } = await connect({ isFirst: true });
  shop.before = unavailable;
  expect(await codeOf(read())).toBe('site_error');
  shop.before = WELL;
  expect(await check()).toMatchObject({ signedIn: true, site: { status: 'active' } });
});

test.each<[string, boolean, Before]>([
  ['that has worked and is rejected in words', false, onPost(() => `<p>Wrong username or password.</p>${FORM}`)],
  ['that has never worked and gets the form back', true, backToForm],
])('a password %s is sent once', async (_, isFirst, rejection) => {
  const { shop, read } = await connect({ isFirst });
  shop.sessions.clear();
  shop.before = rejection;
  expect(await codeOf(read())).toBe('wrong_password');
  letPass(10_000);
  expect(await codeOf(read())).toBe('wrong_password');
  expect(shop.attempts).toBe(1);
});

test.each<[string, Before]>([
  ['a notice', () => '<h1>Huoltokatko</h1><p>Palaamme pian.</p>'],
  [
    'a redirect to a notice',
    ({ path, response }) => (path === '/soon' ? 'Back at noon.' : response.writeHead(302, { location: '/soon' }).end()),
  ],
  ['a long notice under the usual header', () => `<a href="/login">Log in</a><h1>Maintenance</h1>${PROSE.repeat(4)}`],
  ['a proxy that has lost its application', ({ response }) => response.writeHead(404).end('404 page not found')],
  ['a 401 for everyone', ({ response }) => response.writeHead(401).end('Unauthorized')],
])('%s does not end a session', async (_, fault) => {
  const { shop, read, tool, status, check } = await connect({ by: 'session' });
  shop.before = fault;
  expect(await codeOf(read())).toBe('site_error');
  expect(await codeOf(tool('browser_open', { url: `${shop.url}/home` }))).toBe('site_error');
  expect(await check()).toMatchObject({ signedIn: false, site: { status: 'active' } });
  shop.before = WELL;
  expect(await read()).toContain('MARKER');
  expect((await status()).status).toBe('active');
});

test('a session that an outage made look ended comes back by itself', async () => {
  const { shop, read, status } = await connect({ by: 'session' });
  const [session] = shop.sessions;
  shop.sessions.clear();
  expect(await codeOf(read())).toBe('site_expired');
  shop.sessions.add(session);
  letPass(1);
  expect(await read()).toContain('MARKER');
  expect(await status()).toMatchObject({ status: 'active', problem: null });
});

test('HTTP Basic outlasts a brief 401', async () => {
  let isDown = false;
  const site = await using(
    serve(({ headers }, response) =>
      headers.authorization && !isDown
        ? response.end('<h1>Behind Basic</h1>')
        : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end('Who?'),
    ),
  );
  const { read, status } = await gateway.connect({ url: site.url, login: LOGIN });
  await read(site.url);
  isDown = true;
  expect(await codeOf(read(site.url))).toBe('sign_in_unverified');
  isDown = false;
  letPass(1);
  expect(await read(site.url)).toContain('Behind Basic');
  expect((await status()).status).toBe('active');
});
