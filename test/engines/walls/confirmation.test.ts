import { expect, test } from 'vitest';
import type { Confirmation } from '../../../src/contract/session.ts';
import { inspectPage } from '../../../src/engines/sign-in/inspect.ts';
import { useBrowsers } from '../../support/browser.ts';
import { read } from '../readable/page.ts';
import { pages } from '../sign-in/site.ts';

const browsers = useBrowsers();
const NAV = `<nav>${'<a href=/a>Projects and more</a>'.repeat(40)}<input type=search><a href=/logout>Log out</a></nav>`;
const PROSE = `<p>${'These are the orders of the last thirty days. '.repeat(20)}</p>`;
const CODE = '<input name=otp autocomplete=one-time-code>';
const password = (label = 'Password', more = 'name=p') => `<label>${label} <input type=password ${more}></label>`;
const form = (fields: string, button = 'Confirm') => `<form method=post>${fields}<button>${button}</button></form>`;

const CASES: [html: string, asks?: Confirmation][] = [
  [`${NAV}<h1>Confirm access</h1>${form(password())}`, 'password'],
  [
    `${NAV}<main><p>This is a secure area.</p>${form(password('Confirm your password', ''))}</main>${PROSE}`,
    'password',
  ],
  [`<h1>Vahvista</h1>${form(password('Tunnussana'), 'Jatka')}`, 'password'],
  [form(`<input name=username value=amy readonly>${password()}`), 'password'],
  [form(password() + CODE), 'password'],
  [`<h1>Orders</h1>${PROSE}<input name=note><div role=dialog><h2>Is it you?</h2>${form(password())}</div>`, 'password'],
  [`${NAV}${form(CODE, 'Verify')}`, 'code'],
  [form('<input maxlength=1>'.repeat(6), 'Verify'), 'code'],
  [`<h1>Confirm your identity</h1>${form(`<input placeholder=User>${password()}`)}`, 'password'],
  [NAV + form(`<input name=username>${password()}`, 'Log in'), 'password'],

  [`${NAV}<h1>New user</h1>${form(`<input name=username>${password()}`, 'Submit')}`],
  [form(`<input name=username>${password()}`, 'Log in')],
  [`<h1>Orders</h1>${PROSE}${form(password())}`],
  [`<table><tr><th>Plan<td>Pro</table>${form(password())}`],
  [form(password('Vanha', 'name=a') + password('Uusi', 'name=b'), 'Vaihda')],
  [form(password('New password'))],
  [form(`<input name=nickname>${password()}`)],
  [form(password(), 'Delete my account')],
  [`<h1>Konto löschen</h1>${form(password('Kennwort'), 'Bestätigen')}`],
  [form(password('SMTP password'), 'Test')],
  [form(password('Password', 'name=post_password'), 'Enter')],
  [`<h1>Orders</h1><div role=dialog hidden>${form(password())}</div>`],
  [`<h1>Set up your authenticator</h1>${form(CODE, 'Verify')}`],
  [`<p>JBSW Y3DP EHPK 3PXP</p>${form(CODE, 'Jatka')}`],
  [`<img src=/qr.png width=200 height=200>${form(CODE, 'Jatka')}`],
  [form('<input name=coupon placeholder="Promo code">', 'OK')],
];

test('a GET and the browser agree on what only asks for a confirmation', async () => {
  const server = await pages(
    Object.fromEntries(CASES.map(([html], at) => [`/${at}`, `<meta charset="utf-8">${html}`])),
  );
  const browser = await browsers.open([server]);
  for (const [at, [html, asks]] of CASES.entries()) {
    await browser.tab.goto(`${server.url}/${at}`);
    const found = [(await read(html)).signals.confirmation, (await inspectPage(browser)).confirmation];
    expect.soft(found, html.replace(NAV, '').replace(PROSE, '')).toEqual([asks, asks]);
  }
});
