import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEvents } from '../../src/client/events.ts';
import { expectAccessible } from '../support/console.ts';
import { PHONE } from '../support/console-browser.ts';
import { press, useEmptyConsole } from './support.ts';

const { gateway, open } = useEmptyConsole();

test('page paths get the console under a strict policy, and its hashed files are cached', async () => {
  for (const path of ['/', '/requests/req_1', '/sites/shop.example.com']) {
    const { status, headers } = await fetch(gateway.url + path);
    expect([status, headers.get('content-type'), headers.get('cache-control')]).toEqual([
      200,
      'text/html; charset=utf-8',
      'no-cache',
    ]);
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    expect(headers.get('content-security-policy')).not.toContain('unsafe');
  }
  const script = /\/assets\/[^"]+\.js/.exec(await (await fetch(gateway.url)).text());
  const { headers } = await fetch(gateway.url + script?.[0]);
  expect(headers.get('cache-control')).toContain('immutable');
  expect(headers.get('content-type')).toContain('javascript');
});

test.each([
  '/api/v1/nothing',
  '/api',
  '/assets/gone.js',
  '/assets/..%2Findex.html',
  '/assets/x%2F..%2F..%2Findex.html',
  '/.well-known/x',
  '/robots.txt',
])('%s is a 404 problem', async (path) => {
  const response = await fetch(gateway.url + path);
  expect([response.status, (await response.json()).code]).toEqual([404, 'not_found']);
});

test.each([null, 'kp_ended'])('with the token %s a page goes to sign-in, and remembers where it was', async (token) => {
  const page = await open('/activity?decision=refused', { token });
  await page.waitForURL(/\/sign-in/);
  expect(new URL(page.url()).searchParams.get('next')).toBe('/activity?decision=refused');
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test('signed out, the plain address shows the sign-in form', async () => {
  const page = await open('/', { token: null });
  await page.getByLabel('E-mail address').fill('someone@localhost');
  await page.getByLabel('Password').fill('a password');
  await press(page, 'Sign in');
  expect(await page.getByRole('alert').innerText()).toMatch(/^E-mail address: must be an e-mail address, such as/);
  await press(page, 'Go to the field');
  expect(await page.locator(':focus[aria-invalid]').getAttribute('name')).toBe('email');
});

test('a double click or a second submit does a thing once, and does not press what comes in its place', async () => {
  const page = await open('/members');
  await press(page, 'Invite');
  await page.locator('dialog form').evaluate((form: HTMLFormElement) => {
    form.requestSubmit();
    form.requestSubmit();
  });
  await page.getByRole('button', { name: 'Done' }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await page.getByRole('figure', { name: 'Invitation link' }).isVisible()).toBe(true);
  expect(await gateway.owner.call('GET /api/v1/invitations')).toHaveLength(1);
});

test('a fault names its field by its path, and its rule in plain words', async () => {
  const body = { url: 'https://a.example.com', name: '', domains: ['a', 'b'.repeat(301)], requestsPerMinute: 0.5 };
  const { faults } = await gateway.owner.call('POST /api/v1/sites', { body }).catch((error) => error);
  expect(faults).toEqual(
    expect.arrayContaining([
      { path: ['name'], says: 'must not be empty' },
      { path: ['domains', 1], says: 'must have at most 300 characters' },
      { path: ['requestsPerMinute'], says: 'must be a whole number' },
    ]),
  );
});

test('the session is no cookie, and signing out in one tab signs out the others', async () => {
  const page = await open('/');
  await page.getByRole('heading', { name: 'Website access' }).waitFor();
  expect(await page.title()).toBe('Website access · Keyporter');
  expect(await page.context().cookies()).toEqual([]);
  const other = await page.context().newPage();
  await other.goto('/healthz');
  await other.evaluate(() => localStorage.clear());
  await page.waitForURL(/\/sign-in/);
});

test('the keyboard opens a dialog, starts in its first field, and gets its place back', async () => {
  const page = await open('/agents');
  await page.getByText('No agents yet').waitFor();
  await expectAccessible(page, 'agents-empty');
  for (const key of ['Tab', 'Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.getByLabel('Name').and(page.locator(':focus')).waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await page.locator(':focus').textContent()).toBe('Add agent');
});

test('on a phone the menu opens, and closes when a page is chosen', async () => {
  const page = await open('/sites');
  await page.setViewportSize(PHONE);
  await press(page, 'Menu');
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('heading', { name: 'Activity' }).waitFor();
  expect(await page.getByRole('navigation').isVisible()).toBe(false);
});

test('an unknown page and an unknown site say so', async () => {
  const page = await open('/nowhere');
  await page.getByRole('heading', { name: 'Page not found' }).waitFor();
  await expectAccessible(page, 'not-found');
  await page.goto('/sites/gone');
  expect(await page.getByRole('alert').textContent()).toBe('There is no site "gone".Go to the start page');
});

test('server-sent events are read whole wherever the stream is cut', async () => {
  const line = fc.string({ unit: 'grapheme' }).filter((text) => !/[\r\n]/.test(text));
  const event = fc.record({
    event: fc.constantFrom('message', 'step'),
    data: fc.array(line, { minLength: 1 }).map((lines) => lines.join('\n')),
  });
  const property = fc.asyncProperty(fc.array(event), fc.integer({ min: 1, max: 50 }), async (sent, size) => {
    const text = sent.map(
      ({ event, data }) => `: ping\n\nevent: ${event}\ndata: ${data.replaceAll('\n', '\ndata: ')}\n\n`,
    );
    const bytes = Buffer.from(text.join(''));
    async function* body() {
      for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
    }
    const read = [];
    for await (const got of readEvents({ contentType: 'text/event-stream', body: body() })) read.push(got);
    expect(read).toEqual(sent);
  });
  await fc.assert(property, { numRuns: 40 });
});
