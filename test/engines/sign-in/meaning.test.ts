import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { lookAt } from '../../../src/engines/sign-in/sight.ts';
import type { SignInTask } from '../../../src/engines/sign-in/task.ts';
import { judgeOnly, useBrowsers } from '../../support/browser.ts';
import { admit, checking, form, pages, site } from './site.ts';
import { signInAt } from './task.ts';

const browsers = useBrowsers();
const rows = (button: string, ...texts: string[]) =>
  texts.map((text) => `<div><div><h3>${text}</h3></div><div><button>${button}</button></div></div>`).join('');

const PURPOSES: Record<string, string[]> = {
  '<a href="#" aria-label="Select Password.">Select</a><a href="#" aria-label="Select Google Authenticator.">Select</a>':
    ['use_password', 'use_code'],
  '<p id="a">Get a push notification</p><button aria-labelledby="a">Go</button>': ['use_push'],
  [rows('Select', 'Password', 'Text message', 'Security key', 'Enter a code', 'Send a push')]: [
    'use_password',
    'use_passkey',
    'use_code',
    'use_push',
  ],
  [rows('Continue', 'Authenticator app', 'Password')]: ['use_code', 'use_password'],
  [rows('Set up', 'Authenticator app', 'Password')]: [],
  [rows('Select', 'Reset your password', 'Phone')]: [],
  '<select><option>Text message<option>Password</select><button>Continue</button>': ['use_password'],
  '<label><input type="radio">Authenticator app</label><button>Save</button>': [],
  '<button>Stay signed in</button><button>Don’t stay signed in</button>': ['stay'],
  '<a href="#">Verify with something else</a><button>Resend push notification</button>': ['other_way'],
  '<nav><li class="login"><a href="/x">Change password</a></li></nav>': [],
  '<a href="/login?action=resetpassword">Click here</a><a href="/login/">Forgot your password?</a>': [],
  '<a href="/account/password/change">Continue</a><a href="/account/password/change?skip=1">Not now</a>': ['skip'],
  '<a href="/auth/x" id="login-link">Choose a new password</a><a href="/sso/changePassword">Here</a>': [],
  '<a href="/login?next=/password/change">Log in</a>': ['sign_in'],
  '<div class="signin"><a href="/about">Help</a></div><a class="login-link" href="/l">Licence</a>': [],
  '<div class="login"><a href="http://maker.test/">Acme Soft</a></div><a href="http://code.test/acme/auth-kit">GitHub</a>':
    [],
  '<a href="http://id.test/">Sign in</a><a class="btn-login" href="http://id.test/">Ingresso</a>': [
    'sign_in',
    'maybe_sign_in',
  ],
  '<a href="/start">Sign in to Support</a>': ['maybe_sign_in'],
};

test("a control's purpose comes from its accessible name, then from its row", async () => {
  const server = await pages(Object.fromEntries(Object.keys(PURPOSES).map((page, index) => [`/${index}`, page])));
  const { tab } = await browsers.open([server]);
  const task = { login: {}, inside: () => true, redactor: new Redactor() } as unknown as SignInTask;
  const found: Record<string, unknown> = {};
  for (const [index, page] of Object.keys(PURPOSES).entries()) {
    await tab.goto(new URL(`${server.url}/${index}`));
    found[page] = (await lookAt(tab, task))?.controls.map(({ purpose }) => purpose);
  }
  expect(found).toEqual(PURPOSES);
});

test("a seed's code is preferred to a push, and the steps after it are answered", async () => {
  const choice = (to: string, text: string) => `<li>${text} <a href="${to}">Select</a></li>`;
  const server = await site({
    '/session': checking(`<ul>${choice('/push', 'Get a push notification')}${choice('/code', 'Enter a code')}</ul>`),
    '/code': form('<input name="otp" autocomplete="one-time-code"><button>Verify</button>', '/offer'),
    '/offer':
      '<h1>Set up optional security methods</h1><p>Security key <a href="/no">Set up</a></p><a href="/stay">Continue</a>',
    '/stay': '<h1>Keep me signed in</h1><a href="/no">Don’t stay signed in</a> <a href="/in">Stay signed in</a>',
    '/in': admit(),
  });
  const nextCode = async () => new Secret('123456');
  expect((await signInAt(await browsers.open([server]), `${server.url}/private`, { nextCode })).outcome).toBe(
    'signed_in',
  );
  expect(server.seen.filter(({ url }) => url === '/push' || url === '/no')).toEqual([]);
});

test('a method among radio buttons is chosen, and then their one button is pressed', async () => {
  const radio = (value: string, text: string) =>
    `<label><input type="radio" name="by" value="${value}" required>${text}</label>`;
  const server = await site({
    '/session': checking(
      form(`${radio('sms', 'Text message')}${radio('app', 'Authenticator app')}<button>Continue</button>`, '/code'),
    ),
    '/code': form('<input name="otp" autocomplete="one-time-code"><button>Verify</button>', '/in'),
    '/in': admit(),
  });
  const nextCode = async () => new Secret('123456');
  const { outcome } = await signInAt(await browsers.open([server]), `${server.url}/private`, { nextCode });
  expect(outcome).toBe('signed_in');
  expect(server.seen.filter(({ url }) => url === '/code').map(({ body }) => body)).toEqual(['by=app']);
});

test("a link to the software's maker is not named as a sign-in origin", async () => {
  const server = await site({
    '/login':
      '<h1>Setup</h1><div class="signin-links">Made by <a target="_blank" href="http://maker.test/">Acme</a></div>',
  });
  const browser = await browsers.open([server], { judge: judgeOnly([server]) });
  expect((await signInAt(browser, `${server.url}/private`)).outcome).toBe('no_form_found');
});
