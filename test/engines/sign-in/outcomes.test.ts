import { expect, test } from 'vitest';
import { evaluate, useBrowsers } from '../../support/browser.ts';
import {
  admit,
  answer,
  FIELDS,
  form,
  members,
  PRIVATE,
  passwordsSeen,
  type Route,
  redirect,
  sendByScript,
  site,
} from './site.ts';
import { PASSWORD, signInAt } from './task.ts';

const browsers = useBrowsers();

async function attempt(routes: Record<string, Route>) {
  const server = await site(routes);
  const browser = await browsers.open([server]);
  const result = await signInAt(browser, `${server.url}/private`);
  expect(
    await evaluate(browser.tab.mainFrame, '[...document.querySelectorAll("input")].map((each) => each.value)'),
  ).not.toContain(PASSWORD);
  return { server, browser, result };
}

const scripted = (then: string) => `${form()}<p id="out"></p>${sendByScript(then)}`;

test.each<[string, string, Record<string, Route>]>([
  ['an error above the form', 'wrong_password', { '/session': `Incorrect password.${form()}` }],
  ['an error in an unknown language', 'wrong_password', { '/session': `<p>პაროლი არასწორია</p>${form()}` }],
  ['the form again, without a word', 'wrong_password', { '/session': redirect('/login') }],
  ['an error on a page of its own', 'wrong_password', { '/session': 'Invalid username or password.' }],
  ['a 401 to a script', 'wrong_password', { '/login': scripted(''), '/session': answer(401, '') }],
  ['an alert', 'wrong_password', { '/login': scripted("alert('Nope')"), '/session': '' }],
  ['an error that recommends a passkey', 'wrong_password', { '/session': '<p>Wrong password.<p>Try a passkey.' }],
  [
    'a lock in place of every page',
    'sign_in_unverified',
    { '/private': members(redirect('/login'), 'Your account is locked.') },
  ],
  ['a 500', 'site_error', { '/session': answer(500, `Login failed${form()}`) }],
  [
    'a database that is down',
    'site_error',
    { '/session': `<p class="error">Login failed: could not connect to the database.</p>${form()}` },
  ],
  ['maintenance, in German', 'site_error', { '/session': 'Wegen Wartungsarbeiten geschlossen.' }],
  [
    'a request to check the password',
    'wrong_password',
    { '/session': `<p>Please check your password and try once more.</p>${form()}` },
  ],
  [
    'a locked account',
    'sign_in_unverified',
    { '/session': `<p class="error">This account is temporarily unavailable: too many attempts.</p>${form()}` },
  ],
  [
    'a 429 to a script',
    'site_error',
    { '/login': scripted("out.textContent = 'Login failed'"), '/session': answer(429, '') },
  ],
  ['a rate limit in words', 'sign_in_unverified', { '/session': `<p class="error">Too many attempts.</p>${form()}` }],
  ['a stale CSRF token', 'sign_in_unverified', { '/session': `<p class="error">Invalid CSRF token.</p>${form()}` }],
  ['a session that does not hold', 'sign_in_unverified', { '/session': redirect('/private') }],
  ['a welcome without a session', 'sign_in_unverified', { '/session': 'Welcome back!' }],
  [
    'a form that only hides itself',
    'sign_in_unverified',
    { '/private': scripted("document.body.innerHTML = 'Welcome!'"), '/session': '' },
  ],
  [
    'the same public page',
    'sign_in_unverified',
    { '/private': 'News <a href="/login">Log in</a>', '/session': redirect('/private') },
  ],
  [
    'a connection that breaks',
    'site_error',
    { '/private': members(redirect('/login'), ({ response }) => void response.destroy()) },
  ],
  ['an error page', 'site_error', { '/private': members(redirect('/login'), answer(500, 'Oops')) }],
  [
    'a demand for a new password',
    'sign_in_unverified',
    {
      '/private': members(redirect('/login'), redirect('/expired')),
      '/expired': form(
        '<input type="password" placeholder="New password"><input type="password" placeholder="Repeat"><button>Save</button>',
      ),
    },
  ],
  [
    'a CAPTCHA after the password',
    'captcha',
    { '/session': form(`${FIELDS}<input name="captcha"><button>Log in</button>`) },
  ],
  [
    'a code without a seed',
    'code_needed',
    { '/session': form('<input autocomplete="one-time-code"><button>Verify</button>') },
  ],
  [
    'a second factor on a page that offers to sign out',
    'passkey',
    {
      '/private': members(redirect('/login'), redirect('/key')),
      '/key': 'Use your security key. <a href="/logout">Cancel</a>',
    },
  ],
  [
    'an error that puts the password back',
    'wrong_password',
    { '/session': `Wrong password.${form(`<input type="password" value='${PASSWORD.replace('&', '&amp;')}'>`)}` },
  ],
  [
    'a hidden sign-out link that everyone gets',
    'sign_in_unverified',
    {
      '/private': `<a hidden href="/logout">Log out</a>${scripted("document.forms[0].remove(); out.textContent = 'Hello'").replace('Log in', 'Ⴂ')}`,
      '/session': '',
    },
  ],
  ['a push to a phone', 'code_needed', { '/session': 'Check your phone and tap Yes.' }],
  ['a security key', 'passkey', { '/session': 'Insert your security key.' }],
])('%s is %s', async (_, outcome, routes) => {
  const { server, result } = await attempt(routes);
  expect(result).toMatchObject({ outcome, submitted: true, screenshot: { mimeType: 'image/png' } });
  expect(passwordsSeen(server)).toHaveLength(1);
});

test.each<[string, string, Record<string, Route>]>([
  [
    'a CAPTCHA in the form',
    'captcha',
    { '/login': form(`${FIELDS}<div class="h-captcha" data-sitekey="a"></div><button>Log in</button>`) },
  ],
  ['a challenge page', 'captcha', { '/login': answer(403, '<title>Just a moment...</title>') }],
  [
    'a passkey as the only way',
    'passkey',
    {
      '/login': form('<input autocomplete="username"><button>Next</button>', '/key').replace('post', 'get'),
      '/key': 'Use your passkey <a href="/login">Sign in</a>',
    },
  ],
  ['a maintenance page', 'site_error', { '/private': 'We are down for maintenance.', '/login': '' }],
  ['a site without a form', 'no_form_found', { '/login': 'Closed.' }],
  ['a sign-up form alone', 'no_form_found', { '/login': form(`${FIELDS}<button>Create account</button>`) }],
  ['a newsletter box', 'no_form_found', { '/private': form('<input type="email"><button>OK</button>'), '/login': '' }],
  [
    'a password box that is plain text',
    'no_form_found',
    { '/login': form('<input name="password"><button>Go</button>') },
  ],
])('%s is %s, and nothing is sent', async (_, outcome, routes) => {
  const { server, result } = await attempt(routes);
  expect(result).toMatchObject({ outcome, submitted: false });
  expect(server.seen.filter(({ method }) => method === 'POST')).toEqual([]);
});

test('an unknown username stops before the password', async () => {
  const first = form('<input autocomplete="username"><button>Next</button>', '/login');
  const { result } = await attempt({
    '/login': ({ request }) =>
      request.body === '' && request.method === 'GET' ? first : `<p>Couldn't find your account.</p>${first}`,
  });
  expect(result).toMatchObject({ outcome: 'wrong_password', submitted: false, detail: "Couldn't find your account." });
});

test('the words of the error are masked', async () => {
  const echo = PASSWORD.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const { result } = await attempt({ '/session': `<p>The password <b>${echo}</b> is wrong.</p>${form()}` });
  expect(result).toMatchObject({ outcome: 'wrong_password', detail: 'The password [redacted] is wrong.' });
});

test('a passkey prompt is cancelled, and the page is left for a person', async () => {
  const prompt =
    '<p>One more step</p><script>navigator.credentials.get({ publicKey: { challenge: new Uint8Array(8) } })</script>';
  const server = await site({ '/session': prompt });
  const browser = await browsers.open([server]);
  expect((await signInAt(browser, `http://localhost:${server.port}/private`)).outcome).toBe('passkey');
  expect(browser.tab.url).toContain('/session');
});

test('a page that is missing even when signed in does not hide the success', async () => {
  const { result } = await attempt({
    '/private': answer(404, 'Not found'),
    '/': members(form(), PRIVATE),
    '/session': admit('/'),
  });
  expect(result.outcome).toBe('signed_in');
});

test('an aborted sign-in stops', async () => {
  const server = await site();
  const stop = new AbortController();
  const signingIn = signInAt(await browsers.open([server]), `${server.url}/private`, {
    signal: stop.signal,
    beforeSubmit: async () => stop.abort(),
  });
  await expect(signingIn).rejects.toThrow(/abort/);
  expect(passwordsSeen(server)).toEqual([]);
});
