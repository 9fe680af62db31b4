import { describe, expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { evaluate, useBrowsers } from '../../support/browser.ts';
import {
  admit,
  answer,
  checking,
  FIELDS,
  form,
  members,
  PRIVATE,
  pages,
  passwordsSeen,
  type Route,
  redirect,
  sendByScript,
  site,
} from './site.ts';
import { PASSWORD, signInAt, USERNAME } from './task.ts';

const browsers = useBrowsers();

async function getsIn(routes: Record<string, Route>, changes = {}) {
  const server = await site(routes);
  const browser = await browsers.open([server]);
  const result = await signInAt(browser, `${server.url}/private`, changes);
  expect(result).toMatchObject({ outcome: 'signed_in', passwordOrigin: server.url });
  expect(browser.tab.url).toBe(`${server.url}/private`);
  expect(await evaluate(browser.tab.mainFrame, 'document.body.innerText')).toContain('MARKER');
  expect(passwordsSeen(server)).toHaveLength(1);
  return { server, result, sent: new URLSearchParams(passwordsSeen(server)[0]?.body) };
}

const drawn = (html: string) => `document.body.insertAdjacentHTML('beforeend', ${JSON.stringify(html)})`;
const SIGN_UP = form(
  '<input name="n"><input name="e"><input name="p" type="password"><input name="q" type="password"><button>Ⴀ</button>',
  '/a',
);
const BANNER = `<dialog id="ask">We use cookies. <button onclick="fetch('/agreed');ask.close()">Accept all</button>
  <button onclick="ask.close()">Reject all</button></dialog><script>ask.showModal()</script>`;

describe('the way in', () => {
  test('an ordinary form costs no page beyond those that the site asks for', async () => {
    const { server, result } = await getsIn({});
    expect(server.seen.map(({ url }) => url).filter((url) => url !== '/favicon.ico')).toEqual([
      '/private',
      '/login',
      '/session',
      '/private',
    ]);
    expect(result).toMatchObject({ basic: false, passwordOrigin: server.url });
  });

  test.each<[string, Record<string, Route>]>([
    ['a form in place', { '/private': members(answer(403, form())) }],
    [
      'a 404 with a link',
      {
        '/private': members(answer(404, '<a href="/help">Help</a><a href="/a">Anmelden</a>')),
        '/a': form(),
        '/login': '',
      },
    ],
    [
      'a link in an unknown language',
      { '/private': members('<a href="/u/signin">შესვლა</a>'), '/u/signin': form(), '/login': '' },
    ],
    [
      'a link in a closed menu',
      { '/private': members('<ul hidden><a href="/a">Log in</a></ul>'), '/a': form(), '/login': '' },
    ],
    [
      'a link known by its menu item',
      { '/private': members('<li id="nav-login"><a href="/a">Ⴀ</a></li>'), '/a': form(), '/login': '' },
    ],
    [
      'a link beside a sign-up form with no known word',
      { '/private': members(`<a href="/login">Ⴀ</a>${form(`<input name="n">${FIELDS}<button>Ⴂ</button>`, '/a')}`) },
    ],
    ['a link to a new tab', { '/private': members('<a href="/login" target="_blank">Log in</a>') }],
    ['a modal', { '/login': `<button onclick="box.showModal()">Sign in</button><dialog id="box">${form()}</dialog>` }],
    [
      'a modal behind an icon',
      { '/login': `<button popovertarget="box">☺</button><div popover id="box">${form()}</div>` },
    ],
    ['a form drawn late', { '/login': `<body><script>setTimeout(() => ${drawn(form())}, 1000)</script>` }],
    ['the root of the site', { '/private': members(answer(403, 'No.')), '/': form(), '/login': '' }],
    ['a landing page that is not the wanted one', { '/session': checking(admit('/home')), '/home': 'Hello' }],
    [
      'a method chooser',
      { '/login': '<button>Sign in with a passkey</button><a href="/a">Continue with email</a>', '/a': form() },
    ],
  ])('%s', async (_, routes) => void (await getsIn(routes)));

  test('a cookie banner is refused', async () => {
    const { server } = await getsIn({ '/login': form() + BANNER });
    expect(server.seen.map(({ url }) => url)).not.toContain('/agreed');
  });

  test('the stored sign-in URL', async () => {
    const server = await site({ '/private': members(answer(404, 'No.')), '/login': '', '/door': form() });
    const result = await signInAt(await browsers.open([server]), `${server.url}/private`, {
      signInUrl: new URL('/door', server.url),
    });
    expect(result.outcome).toBe('signed_in');
  });

  test('a site known only by a sign-in page that it shows to everyone', async () => {
    const server = await site();
    expect((await signInAt(await browsers.open([server]), `${server.url}/login`)).outcome).toBe('signed_in');
  });

  test('a page that offers strangers a way out is no sign-in, and its own form gets no password', async () => {
    const page = PRIVATE + form('<input type="password" name="pass"><button>OK</button>', '/other');
    const server = await pages({ '/private': page });
    const result = await signInAt(await browsers.open([server]), `${server.url}/private`);
    expect(result).toMatchObject({ outcome: 'no_form_found', submitted: false });
    expect(passwordsSeen(server)).toEqual([]);
  });

  test('HTTP Basic', async () => {
    const expected = `Basic ${Buffer.from(`${USERNAME}:${PASSWORD}`).toString('base64')}`;
    const server = await site({
      '/private': ({ request, response }) =>
        request.headers.authorization === expected
          ? 'MARKER'
          : void response.writeHead(401, { 'www-authenticate': 'Basic realm="a"' }).end(),
    });
    const address = `${server.url}/private`;
    expect(await signInAt(await browsers.open([server]), address)).toMatchObject({ outcome: 'signed_in', basic: true });
    server.seen.length = 0;
    const wrong = await signInAt(await browsers.open([server]), address, {
      login: { username: 'a', password: new Secret('not it') },
    });
    expect(wrong).toMatchObject({ outcome: 'wrong_password', submitted: true });
    expect(server.seen.filter(({ headers }) => headers.authorization)).toHaveLength(1);
  });
});

describe('forms', () => {
  const shadow = (mode: string) => `<div></div><script>
    document.querySelector('div').attachShadow({ mode: '${mode}' }).innerHTML = ${JSON.stringify(form())}</script>`;
  const post = `fetch('/session', { method: 'POST', body: new URLSearchParams({ user: a.value, pass: b.value }) })
    .then(() => location.href = '/private')`;

  test.each<[string, Route]>([
    [
      'beside a search and a sign-up form, with no known word',
      `<form><input name="q"><button>Ⴁ</button></form>${SIGN_UP}${form(`${FIELDS}<button>Ⴂ</button>`)}`,
    ],
    [
      'that takes either of two numbers',
      form(
        `<input name="user" aria-label="Number">\n<p>- or -</p>\n<input name="uid2"><input name="pass" type="password"><button>Log in</button>`,
      ),
    ],
    ['in an open shadow root', shadow('open')],
    ['in a closed shadow root', shadow('closed')],
    ['without a button', form(`${FIELDS}<input type="submit" hidden>`)],
    [
      'without a form element',
      `<input id="a"><input id="b" type="password"><div style="cursor:pointer" onclick="${post}">Ⴂ</div>`,
    ],
    [
      'whose button is enabled late',
      form(`${FIELDS}<button id="go" disabled>Go</button>`).replace(
        '<form',
        '<form onkeyup="setTimeout(() => go.disabled = false, 200)"',
      ),
    ],
    [
      'that wants trusted events',
      form(`${FIELDS}<button onclick="return event.isTrusted && window.typed">Go</button>`).replace(
        '<form',
        '<form oninput="window.typed = event.isTrusted"',
      ),
    ],
    [
      'among other buttons',
      form(
        `${FIELDS}<button formaction="/x">Forgot password?</button><button formaction="/x">Register</button><button>Log in</button>`,
      ),
    ],
    [
      'whose password is enabled by the username',
      form(
        '<h1>Sign in</h1><input name="user" oninput="pass.disabled = false"><input name="pass" type="password" disabled><button>Log in</button>',
      ),
    ],
    [
      'whose password is plain text until it has the focus',
      form(
        `<input name="user"><input name="pass" placeholder="Password" onfocus="type = 'password'"><button>Log in</button>`,
      ),
    ],
    ['whose button does nothing', form(`${FIELDS}<input type="submit" hidden><button type="button">Log in</button>`)],
    [
      'that is disabled while it works',
      form(`<fieldset>${FIELDS}<button>Log in</button></fieldset>`).replace(
        '<form',
        `<form onsubmit="
        firstChild.disabled = true; setTimeout(() => { firstChild.disabled = false; submit() }, 1000); return false"`,
      ),
    ],
    ['sent by script', form() + sendByScript("location.href = '/private'")],
    [
      'that moves on a second after its answer',
      form() +
        sendByScript(`${drawn('<p role="alert">Welcome</p>')}; setTimeout(() => location.href = '/private', 1000)`),
    ],
  ])('%s', async (_, page) => void (await getsIn({ '/login': page })));

  test('in a frame, and not in an invisible one', async () => {
    await getsIn({
      '/login': '<iframe src="/trap" style="opacity:0"></iframe><iframe src="/inner"></iframe>',
      '/trap': form(undefined, '/login'),
      '/inner': form().replace('<form', '<form target="_top"'),
    });
  });

  test('honeypots stay empty and "remember me" is ticked', async () => {
    const traps = `<input name="email" style="position:absolute;left:-9999px"><input name="login" style="opacity:0">
      <div style="height:0;overflow:hidden"><input name="username"></div><input name="password" type="password" hidden>`;
    const boxes =
      '<label><input type="checkbox" name="a"> Keep me signed in</label><label><input type="checkbox" name="b"> Send me news</label>';
    const { sent } = await getsIn({
      '/login': form(`<input name="user">${traps}<input name="pass" type="password">${boxes}<button>Go</button>`),
    });
    expect([...sent].filter(([, value]) => value).map(([name]) => name)).toEqual(['user', 'pass', 'a']);
  });

  test('username, then password', async () => {
    await getsIn({
      '/login': form('<input type="email" name="user"><button>Weiter</button>', '/second'),
      '/second': ({ fields }) =>
        form(
          `<input type="hidden" name="user" value="${fields.get('user')}"><input type="password" name="pass"><button>Go</button>`,
        ),
    });
  });

  test('username, a passkey prompt, and then another way', async () => {
    await getsIn({
      '/login': form('<input name="user" autocomplete="username webauthn"><button>Next</button>', '/key'),
      '/key': '<p>Use your passkey</p><a href="/ways">Try another way</a>',
      '/ways': '<a href="/key">Use your passkey</a><a href="/a">Enter your password</a>',
      '/a': form(),
    });
  });

  test('a password alone', async () => {
    const page = form(
      `<input type="hidden" name="user" value="${USERNAME}"><input type="password" name="pass"><button>Go</button>`,
    );
    await getsIn({ '/login': page }, { login: { password: new Secret(PASSWORD) } });
  });

  test('an answer slower than a long poll', async () => {
    const slow: Route = (visit) => new Promise((resolve) => setTimeout(() => resolve(admit()(visit)), 2500));
    await getsIn({ '/login': form() + sendByScript("location.href = '/private'"), '/session': checking(slow) });
  });

  test.each(['/private', '/home'])('an offer after signing in is put off, from %s', async (landing) => {
    let putOff = false;
    await getsIn({
      '/private': members(redirect('/login'), (visit) => (putOff ? PRIVATE : redirect('/offer')(visit))),
      '/session': checking(admit(landing)),
      '/home': 'Hello',
      '/offer': '<h1>Set up a passkey</h1><button>Continue</button><a href="/later">Not now</a>',
      '/later': (visit) => {
        putOff = true;
        return redirect('/private')(visit);
      },
    });
  });
});
