import { expect, test } from 'vitest';
import { inspectPage } from '../../../src/engines/sign-in/inspect.ts';
import { useBrowsers } from '../../support/browser.ts';
import { FIELDS, form, PRIVATE, pages, type Route } from './site.ts';

const browsers = useBrowsers();
const password = (label: string) => `<label>${label} <input type="password"></label>`;
const CHANGE = form(
  `${password('Current password')}${password('New password')}${password('Repeat')}<button>OK</button>`,
  '/a',
);

const CASES: [string, Route, string[]][] = [
  ['a password form', form(`${FIELDS}<button>Go</button>`), ['loginForm']],
  ['a username step', form('<input autocomplete="username"><button>Next</button>'), ['loginForm']],
  ['a method chooser', '<button>Sign in with Okta</button>', ['loginForm', 'signInLink']],
  ['a form in a frame', `<iframe srcdoc='${form()}'></iframe>`, ['loginForm']],
  [
    'a Basic challenge',
    ({ response }) => void response.writeHead(401, { 'www-authenticate': 'Basic realm="a"' }).end(),
    ['loginForm'],
  ],
  ['a public page', '<a href="/a">Se connecter</a>', ['signInLink']],
  [
    'a public page with a hidden sign-out link',
    '<a href="/a">Log in or sign up</a><a hidden href="/logout">Log out</a>',
    ['signInLink'],
  ],
  ['a challenge', '<div class="cf-turnstile" data-sitekey="a"></div>', ['challenge']],
  ['a signed-in page', PRIVATE, ['signOutLink']],
  ['a sign-out button in a closed menu', '<div hidden><button>ログアウト</button></div>', ['signOutLink']],
  ['a change of password', CHANGE, []],
  ['mail settings', PRIVATE + form(`${FIELDS}<button>Test connection</button>`, '/a'), ['signOutLink']],
  ['settings without a sign-out link', form(`${FIELDS}<button>Save</button>`, '/a'), []],
  ['a closed sign-in dialog', `<dialog>${form(FIELDS)}</dialog>`, []],
  ['a newsletter box', form('<input type="email" name="email"><button>Subscribe</button>', '/a'), []],
  ['links about signing in', '<a href="/docs/a">How to log out</a><a href="/audit">Login history</a>', []],
];

test('tells walls from pages that only look like one', async () => {
  const server = await pages(Object.fromEntries(CASES.map(([, page], index) => [`/${index}`, page])));
  const browser = await browsers.open([server]);
  for (const [index, [name, , expected]] of CASES.entries()) {
    await browser.tab.goto(`${server.url}/${index}`);
    await browser.tab.settle();
    const facts = Object.entries(await inspectPage(browser));
    expect
      .soft(
        facts.filter(([, holds]) => holds).map(([fact]) => fact),
        name,
      )
      .toEqual(expected);
  }
});
