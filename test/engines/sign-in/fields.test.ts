import { describe, expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { evaluate, useBrowsers } from '../../support/browser.ts';
import { admit, checking, form, pages, passwordsSeen, type Route, redirect, run, site } from './site.ts';
import { PASSWORD, signInAt, USERNAME } from './task.ts';

const browsers = useBrowsers();
const USER = '<label>Username <input name="user"></label>';
const PASS = '<label>Password <input name="pass" type="password"></label>';
const GO = '<button>Log in</button>';
const NEXT = '<button>Next</button>';
const REALM =
  '<label>Realm <select name="r" required><option value="">Choose…<option value="1">Staff<option value="2">Guests</select></label>';

async function attempt(routes: Record<string, Route>, stored: Record<string, string | true> = {}) {
  const server = await site(routes);
  const browser = await browsers.open([server]);
  const fields = Object.fromEntries(
    Object.entries(stored).map(([label, value]) => [label, value === true || new Secret(value)]),
  );
  const redactor = new Redactor();
  let attempts = 0;
  const result = await signInAt(browser, `${server.url}/private`, {
    login: { username: USERNAME, password: new Secret(PASSWORD), fields },
    beforeSubmit: async () => void attempts++,
    redactor,
  });
  const posts = server.seen.filter(({ method }) => method === 'POST');
  const { user, pass, ...sent } = Object.fromEntries(posts.flatMap(({ body }) => [...new URLSearchParams(body)]));
  return { result, attempts, sent, user, posts, redactor, browser, server };
}

describe('on the form of the password', () => {
  const EVERYTHING = form(`<table><tr><td>Company ID:<td><input name="c" required></table>${USER}
    <input name="n" placeholder="Account number">${PASS}<label>PIN * <input name="k" type="password"></label>${REALM}
    <fieldset><legend>Mode</legend><label><input type="radio" name="m" value="a" required> Live</label>
      <label><input type="radio" name="m" value="b"> Training</label></fieldset>
    <input type="hidden" name="t"><div role="checkbox" aria-checked="false" aria-required="true"
      onclick="ariaChecked = previousSibling.value = true">I accept the terms of use</div>
    <label>Client code (optional) <input name="o"></label>
    <label>Language <select name="l"><option>en<option>de</select></label>${GO}`);

  test('every kind of field is filled, and only secrets are masked', async () => {
    const { result, sent, redactor } = await attempt(
      { '/login': EVERYTHING },
      {
        'company id': 'acme-corp',
        AccountNumber: '77',
        'PIN:': '48211937',
        realm: 'guests',
        Mode: 'Training',
        'I accept the terms': true,
      },
    );
    expect(result.outcome).toBe('signed_in');
    expect(sent).toEqual({ c: 'acme-corp', n: '77', k: '48211937', r: '2', m: 'b', t: 'true', o: '', l: 'en' });
    expect(redactor.text('acme-corp 48211937')).toBe('acme-corp [redacted]');
  });

  test('all that is missing is named, at no attempt', async () => {
    const { result, attempts, posts } = await attempt({ '/login': EVERYTHING }, { Realm: 'Nowhere' });
    expect(result).toMatchObject({
      outcome: 'field_needed',
      submitted: false,
      fields: [
        { label: 'Realm', kind: 'choice', options: ['Staff', 'Guests'] },
        { label: 'Company ID', kind: 'text' },
        { label: 'Account number', kind: 'text' },
        { label: 'PIN', kind: 'secret' },
        { label: 'Mode', kind: 'choice', options: ['Live', 'Training'] },
        { label: 'I accept the terms of use', kind: 'tick' },
      ],
    });
    expect([attempts, posts]).toEqual([0, []]);
  });

  test('a list that a script draws', async () => {
    const list = `<input type="hidden" name="r"><div role="combobox" aria-label="Realm" onclick="menu.hidden = false">Select</div>
      <ul id="menu" hidden onclick="document.forms[0].r.value = event.target.innerText; hidden = true"><li role="option">PAM<li role="option">LDAP</ul>`;
    expect((await attempt({ '/login': form(USER + PASS + list + GO) }, { Realm: 'ldap' })).sent).toEqual({ r: 'LDAP' });
  });

  test('an unmarked field is left empty, until the site complains of it', async () => {
    const page = form(`${USER}${PASS}<label>Domain <input name="d"></label>${GO}`);
    expect((await attempt({ '/login': page })).result.outcome).toBe('signed_in');
    expect((await attempt({ '/login': page, '/session': `<p>Domain is required.</p>${page}` })).result).toMatchObject({
      outcome: 'field_needed',
      fields: [{ label: 'Domain' }],
    });
    const wrong = await attempt({ '/login': page, '/session': `<p>Wrong domain, username or password.</p>${page}` });
    expect(wrong.result.outcome).toBe('wrong_password');
  });

  test('a short PIN is kept from strangers and from the message, and is taken out of the page', async () => {
    const stranger = await pages({}, 'stranger.test');
    const server = await site({
      '/login': form(
        `${USER}${PASS}<label>PIN <input name="k" oninput="new Image().src = '${stranger.url}/a?k=' + value"></label>${GO}`,
      )
        .replace(
          '<form',
          `<form onsubmit="fetch('/session', { method: 'POST' }); out.innerText = 'Wrong password or PIN ' + k.value; return false"`,
        )
        .concat('<p id="out"></p>'),
      '/session': '',
    });
    const browser = await browsers.open([server, stranger]);
    const login = { username: USERNAME, password: new Secret(PASSWORD), fields: { PIN: new Secret('4821') } };
    expect(await signInAt(browser, `${server.url}/private`, { login })).toMatchObject({
      detail: 'Wrong password or PIN [redacted]',
    });
    expect(stranger.seen.filter(({ url }) => url.includes('4821'))).toEqual([]);
    expect(await evaluate(browser.tab.mainFrame, 'document.forms[0].k.value')).toBe('');
  });
});

describe('on steps of their own', () => {
  const company = (next: string) => `<h1>Sign in</h1>${form(`<label>Company <input name="c"></label>${NEXT}`, next)}`;
  const username = (next: string) => `<h1>Sign in</h1>${form(USER + NEXT, next)}`;
  const last = { '/3': form(PASS + GO), '/session': admit() };

  test.each([
    ['company, username', { '/login': company('/2'), '/2': username('/3') }],
    ['username, company', { '/login': username('/2'), '/2': company('/3') }],
    [
      'username, company with the password',
      { '/login': username('/2'), '/2': form(`<input name="c" placeholder="Company">${PASS}${GO}`) },
    ],
  ])('%s', async (_, steps) => {
    expect(await attempt({ ...steps, ...last }, { Company: 'acme' })).toMatchObject({
      result: { outcome: 'signed_in' },
      sent: { c: 'acme' },
      user: USERNAME,
    });
    expect(await attempt({ ...steps, ...last })).toMatchObject({
      result: { fields: [{ label: 'Company' }] },
      attempts: 0,
    });
  });

  test('a wrong company is sent once', async () => {
    const { result, posts } = await attempt(
      { '/login': company('/2'), '/2': `<p class="error">No such firm.</p>${company('/2')}` },
      { Company: 'x' },
    );
    expect(result).toMatchObject({ outcome: 'field_needed', detail: 'No such firm.', fields: [{ label: 'Company' }] });
    expect(posts).toHaveLength(1);
  });

  const QUESTION = `<h1>One more step</h1>${form(`<p>What was your <b>first pet</b> called?</p><label>Answer <input name="a"></label>${NEXT}`, '/answer')}`;
  const asking = (page: string): Record<string, Route> => ({
    '/session': checking(redirect('/ask')),
    '/ask': page,
    '/answer': (visit) => run(visit.fields.get('a') === 'Rex' ? admit() : `<p>That is incorrect.</p>${page}`, visit),
  });

  test('the question that is asked gets its answer', async () => {
    const stored = { 'Where were you born?': 'Oslo', 'what was your first pet called': 'Rex' };
    expect((await attempt(asking(QUESTION), stored)).result.outcome).toBe('signed_in');
    expect((await attempt(asking(QUESTION), { 'Where were you born?': 'Oslo' })).result).toMatchObject({
      outcome: 'field_needed',
      fields: [{ label: 'What was your first pet called?', kind: 'secret' }],
    });
  });

  test('a wrong answer is sent once, and stops the login', async () => {
    const { result, posts } = await attempt(asking(QUESTION), { 'first pet': 'Tom' });
    expect(result).toMatchObject({ outcome: 'wrong_password', detail: 'That is incorrect.' });
    expect(posts.map(({ url }) => url)).toEqual(['/session', '/answer']);
  });

  test.each(['password', 'text'])('a PIN in a %s field never gets the password', async (type) => {
    const routes = asking(form(`<label>PIN <input name="a" type="${type}"></label>${NEXT}`, '/answer'));
    expect((await attempt(routes, { pin: 'Rex' })).result.outcome).toBe('signed_in');
    const { result, server } = await attempt(routes);
    expect(result).toMatchObject({ outcome: 'field_needed', fields: [{ label: 'PIN' }] });
    expect(passwordsSeen(server)).toHaveLength(1);
  });

  test('an answer is not typed into a form that posts to a stranger', async () => {
    const { result } = await attempt(asking(QUESTION.replace('/answer', 'http://stranger.test/a')), {
      'first pet': 'Rex',
    });
    expect(result).toMatchObject({ outcome: 'unapproved_origin', origin: 'http://stranger.test' });
  });

  test.each(['<a href="/logout">Log out</a>', ''])('a form of the application is left alone %s', async (link) => {
    const home = `${link}<h1>Customers</h1>${form('<label>Company <input name="c" required></label><button>Go</button>', '/new')}`;
    const { result, sent } = await attempt(
      { '/session': checking(admit('/home')), '/home': home },
      { Company: 'acme' },
    );
    expect([result.outcome, sent]).toEqual(['signed_in', {}]);
  });
});
