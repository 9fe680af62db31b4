import { expect, test } from 'vitest';
import { inspectPage } from '../../../src/engines/sign-in/inspect.ts';
import { useBrowsers } from '../../support/browser.ts';
import { read } from '../readable/page.ts';
import { pages } from '../sign-in/site.ts';

const browsers = useBrowsers();
const page = (heading: string, labels: string[], button: string): string => {
  const field = (label: string, at: number): string =>
    `<p><label for="f${at}">${label}</label><input id="f${at}" type="${/password/i.test(label) ? 'password' : 'text'}">`;
  return `<h1>${heading}</h1><form>${labels.map(field).join('')}<button>${button}</button></form>`;
};

const CASES: [html: string, isWall: boolean][] = [
  [page('Connect', ['Name', 'Server', 'Port', 'Password', 'Nick', 'Username'], 'Connect'), false],
  [page('Outgoing mail', ['SMTP user', 'Password'], 'OK'), false],
  [page('Settings', ['Username', 'Password'], 'Submit'), false],
  [page('Wireless', ['SSID', 'Password'], 'Go'), false],
  [page('Reset your password', ['E-mail', 'Password'], 'Continue'), false],
  [page('Database', ['Server', 'Port', 'Username', 'Password', 'Schema'], 'Log in'), true],
  [page('Acme', ['Company', 'Account number', 'Username', 'Password', 'PIN'], 'Go'), true],
  [page('Sign in', ['Company'], 'Next'), true],
  [page('Customers', ['Company'], 'Next'), false],
];

test('a GET and the browser agree on which fields make a wall', async () => {
  const server = await pages(Object.fromEntries(CASES.map(([html], at) => [`/${at}`, html])));
  const browser = await browsers.open([server]);
  for (const [at, [html, isWall]] of CASES.entries()) {
    await browser.tab.goto(`${server.url}/${at}`);
    const found = [(await read(html)).signals.loginForm, (await inspectPage(browser)).loginForm];
    expect.soft(found, html).toEqual([isWall, isWall]);
  }
});
