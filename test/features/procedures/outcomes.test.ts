import type { ServerResponse } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { useGateway, using } from '../../support/fixtures.ts';
import type { SeenRequest } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';
import { grant, scriptedAgent } from '../runner/support.ts';
import { PATIENTLY, settled, startReceiver } from '../schedules/support.ts';
import { startDesk, toolsOf } from './desk.ts';

const gateway = useGateway();
type Answer = (request: SeenRequest, response: ServerResponse) => unknown;

/** A site whose pages give their HTML, or answer by themselves. */
async function site(answers: Record<string, Answer>) {
  const served =
    (answer: Answer): Answer =>
    (request, response) => {
      const html = answer(request, response.setHeader('content-type', 'text/html; charset=utf-8'));
      if (typeof html === 'string') response.end(signedInPage(html));
    };
  const pages = Object.fromEntries(Object.entries(answers).map(([path, answer]) => [path, served(answer)]));
  const portal = await using(startPortal({ pages }));
  const connected = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN }, { access: 'act' });
  onTestFinished(async () => void (await connected.tool('browser_close', {})));
  const writes = () =>
    portal.seen
      .filter(({ method, url }) => method !== 'GET' && url !== '/login')
      .map(({ url, body }) => `${url} ${body}`.trim());
  return { ...connected, ...toolsOf(connected.tool, portal.url), portal, writes };
}
const goTo =
  (location: string): Answer =>
  (_, response) =>
    response.writeHead(303, { location }).end();
const refIn = (shown: string, row: string) =>
  /\((e\d+)/.exec(shown.split('\n').find((line) => line.includes(row)) ?? '')?.[1];
const rows = (header: string, all: unknown[][]) =>
  `<table><thead><tr>${header}</thead>${all.map((cells) => `<tr><td>${cells.join('<td>')}`).join('')}</table>`;
const post = (action: string, label: string, fields = '') =>
  `<form method=post action=${action}>${fields}<button>${label}</button></form>`;
const NOTE = '<input name=note aria-label=Note>';
const OLD_NEWS = '<p class=success>Backup made</p>'.repeat(25);
const SEND = [
  { action: 'type', ref: 'Note', text: 'Broken' },
  { action: 'click', ref: 'Save' },
];

describe('a write that the site refuses only on the page is not done', () => {
  test.each([
    [
      'a box for errors',
      '<p class=flash-success role=alert>Gespeichert</p>',
      '<p class=flash-error>Karte abgelaufen</p>',
    ],
    ['an alert', '', '<p role=alert>That name is taken.</p>'],
    ['plain words', '<p>Saved.</p>', '<p>Could not save.</p>'],
    ['counts', '<p>1 updated, 0 failed</p>', '<p>0 updated, 1 failed</p>'],
    ['a warning', '', '<ul><li class=warning>Karte abgelaufen</ul>'],
    ['a dialog', '', '<script>alert("Karte abgelaufen")</script>'],
    ['no box for successes', '<div class="ui positive message">Gespeichert</div>', '<p>Karte abgelaufen</p>'],
    ['other words', '<p>Sparat</p>', '<p>Det gick inte</p>'],
    ['other words in a dialog', '<script>alert("Sparat")</script>', '<script>alert("Det gick inte")</script>'],
    ['an alert in place of a success', '<p class=success>Sparat</p>', '<p role=alert>Nej</p>'],
    ['one word more', '<p>Din bokning är bekräftad.</p>', '<p>Din bokning är inte bekräftad.</p>'],
    [
      'one word in a dialog',
      '<script>alert("The order was placed")</script>',
      '<script>alert("The order was rejected")</script>',
    ],
    [
      'a warning with the words of the success',
      '<p class=alert-success>Customer was saved.</p>',
      '<p class=alert-warning>No customer was saved.</p>',
    ],
    [
      'a success that counts none',
      '<p class=success>1 row affected (0.01 s)</p>',
      '<p class=success>0 rows affected (0.02 s)</p>',
    ],
    ['counts that end a sentence', '<p class=error>Failed: 0.</p>', '<p class=error>Failed: 1.</p>'],
    ['an error below many successes', OLD_NEWS, `${OLD_NEWS}<p class=error>Karte abgelaufen</p>`],
    ['silence', '<p>Sparat</p>', ''],
  ])('after a redirect, by %s', async (_, taken, refused) => {
    let flash = '';
    const { open, act, save, run } = await site({
      '/note': () => `<p class=success>All systems are up</p>${flash}${post('/save', 'Save', NOTE)}`,
      '/save'(request, response) {
        flash = request.body.includes('bad') ? refused : taken;
        goTo('/note')(request, response);
      },
    });
    await open('/note');
    await act(...SEND);
    await save({ note: 'Broken' });
    for (const [note, said] of [
      ['Late', /^Done/],
      ['bad', /^procedure_stopped.*The page (?:says|does not say)/],
    ] as const) {
      flash = '';
      expect(await run({ note })).toMatch(said);
    }
  });

  test('if it asks a further question', async () => {
    const { open, act, save, run } = await site({
      '/note': () => post('/save', 'Save', NOTE),
      '/save': (request, response) => goTo(`/notes?${request.body}`)(request, response),
      '/notes': ({ url }) =>
        `Notes${url.includes('bad') ? '<script>setTimeout(() => confirm("Twice?"), 20)</script>' : ''}`,
    });
    await open('/note');
    await act(...SEND);
    await save({ note: 'Broken' });
    expect(await run({ note: 'bad' })).toMatch(/^procedure_stopped.*Twice\?/s);
  });

  test("if it leads back to a form whose address is like a record's", async () => {
    const { open, act, save, run } = await site({
      '/notes/new': () => post('/save', 'Save', NOTE),
      '/save': (request, response) =>
        goTo(request.body.includes('bad') ? '/notes/new' : '/notes/57')(request, response),
    });
    await open('/notes/new');
    await act(...SEND);
    await save({ note: 'Broken' });
    expect(await run({ note: 'bad' })).toMatch(/^procedure_stopped.*still at \/notes\/new/);
  });

  const app = (taken: string, refused: string) =>
    site({
      '/note': () => `${NOTE}<button id=b>Save</button><div id=toast></div><script>b.onclick = async () => {
      const body = document.querySelector('input').value;
      await fetch('/save', { method: 'POST', body: new URLSearchParams({ note: body }) });
      toast.innerHTML = '<p>' + (body === 'bad' ? '${refused}' : '${taken}') + '</p><button onclick="toast.innerHTML = null">Close</button>';
    }</script>`,
    });

  test('if a later step would close the message', async () => {
    const { open, act, save, run } = await app('Saved', 'Something went wrong');
    await open('/note');
    await act(...SEND, { action: 'click', ref: 'Close' });
    await save({ note: 'Broken' });
    expect(await run({ note: 'An error of ours' })).toMatch(/^Done/);
    expect(await run({ note: 'bad' })).toMatch(/^procedure_stopped: refund stopped at step 3/);
  });

  test("if only the message's button is as it was", async () => {
    const { open, act, save, run } = await app('Sparat', 'Det gick inte');
    await open('/note');
    await act(...SEND);
    await save({ note: 'Broken' });
    expect(await run({ note: 'bad' })).toMatch(/^procedure_stopped.*does not show "Sparat"/);
  });
});

test.each([
  ["a message has the record's name", (name: string) => `<p>Kept for ${name}.</p>`],
  [
    'the new line is the record',
    (name: string, note: string) => `<li>${note.toLowerCase()}-1 (added by ${name.at(-1)})`,
  ],
  ['the argument stands between letters', (_: string, note: string) => `<p>已保存${note}的资料</p>`],
  ['a box for successes has other words', (name: string) => `<p class=success>${name}</p>`],
  [
    'a warning comes beside the success',
    (name: string) => `<p class=success>Kept</p>${name === 'Ann Roth' ? '' : '<p class=warning>Trial ends</p>'}`,
  ],
  [
    'a badge has the colour of a success',
    (name: string) => `<p>Notes <span class="badge bg-${name === 'Ann Roth' ? 'success' : 'warning'}">3</span>`,
  ],
])('a write that worked is done, although %s', async (_, said) => {
  const state = { flash: '', name: 'Ann Roth' };
  const { open, act, save, run } = await site({
    '/note': () => `<h1>${state.name}</h1>${state.flash}${post('/save', 'Save', NOTE)}`,
    '/save'(request, response) {
      state.flash = said(state.name, request.body.replace('note=', ''));
      goTo('/note')(request, response);
    },
  });
  await open('/note');
  await act(...SEND);
  await save({ note: 'Broken' });
  Object.assign(state, { flash: '', name: 'Bob Stone' });
  expect(await run({ note: 'Late' })).toMatch(/^Done/);
});

test.each([
  ['before it', "onbeforeunload = () => void navigator.sendBeacon('/unlock')"],
  ['while the next is on its way', "onsubmit = () => setTimeout(() => fetch('/unlock', { method: 'POST' }), 400)"],
])('what a page sends as it is left, %s, need not come or be answered', async (_, script) => {
  let isSent = true;
  const { open, act, save, run } = await site({
    '/note': () => `${post('/save', 'Save', NOTE)}<script>${isSent ? script : ''}</script>`,
    '/save': (request, response) => void setTimeout(() => goTo('/notes')(request, response), 900),
    '/unlock': () => undefined,
  });
  await open('/note');
  await act(...SEND);
  expect(await save({ note: 'Broken' })).not.toContain('invalid_request');
  for (isSent of [true, false]) expect(await run({ note: 'Late' })).toMatch(/^Done/);
});

test.each(["open('/label')", "location = '/nothing'"])(
  'a write after %s, which leaves no page, has to work',
  async (script) => {
    let status = 200;
    const ship = `${script}; setTimeout(() => fetch('/ship', { method: 'POST' }), 50)`;
    const { open, act, save, run } = await site({
      '/note': () => `<button onclick="${ship.replace('open', 'window.open')}">Save</button>`,
      '/label': (_, response) => void setTimeout(() => response.end('Label'), 300),
      '/nothing': (_, response) => void setTimeout(() => response.writeHead(204).end(), 300),
      '/ship': (_, response) => response.writeHead(status).end(),
    });
    await open('/note');
    await act(SEND[1]);
    await save({});
    expect(await run({})).toMatch(/^Done/);
    status = 500;
    expect(await run({})).toMatch(/^procedure_stopped.*answered 500/);
  },
);

test('a step that sends fewer of its writes says so', async () => {
  let count = 3;
  const { open, act, save, run } = await site({
    '/note': () =>
      `<button onclick="for (let at = 0; at < ${count}; at++) fetch('/mark', { method: 'PUT' })">Save</button>`,
    '/mark': () => '',
  });
  await open('/note');
  await act(SEND[1]);
  await save({});
  expect(await run({})).not.toContain('Check that');
  count = 2;
  expect(await run({})).toContain('Step 2 sent 2 of the 3 PUT /mark');
});

describe('no other record is written to', () => {
  test.each(['INV102', '000102', '102b'])('if %s stands for the value', async (invoice) => {
    const { open, act, save, run, writes } = await site({
      '/orders/102': () => post('/save', 'Save', NOTE),
      '/orders/117': () => post('/save', 'Save', NOTE),
    });
    await open('/orders/102');
    await act({ ...SEND[0], text: `For ${invoice}` }, SEND[1]);
    expect(await save({ order: '102' })).toContain(`Step 2 has ${invoice}, which holds the value of order`);
    await save({ order: '102', invoice });
    await run({ order: '117', invoice: 'INV117' });
    expect(writes().at(-1)).toBe('/save note=For+INV117');
  });

  test('if the value is in another column of a table whose header is short', async () => {
    const users = [
      ['ann', 'zoe'],
      ['bob', 'zoe'],
      ['carol', 'dave'],
    ];
    const { open, act, save, run, writes } = await site({
      '/users': () =>
        rows(
          '<th>User<th>Manager',
          users.map((cells, at) => [...cells, post(`/users/${at}/remind`, 'Remind')]),
        ),
    });
    await act({ action: 'click', ref: refIn(await open('/users'), 'bob') });
    await save({ user: 'bob' });
    expect(await run({ user: 'dave' })).toContain('has no such element');
    expect(writes()).toHaveLength(1);
  });

  test('if the rows are numbered, and their links all lead to one dialog', async () => {
    const items = ['coffee', 'tea'];
    const link = (item: string) =>
      `<a href="#confirm" onclick="fetch('/${item}', { method: 'POST' }); return false">Reorder</a>`;
    const { open, act, save, run, writes } = await site({
      '/items': () =>
        rows(
          '<th>#<th>Item<th>',
          items.map((item, at) => [at + 1, item, link(item)]),
        ),
    });
    await act({ action: 'click', ref: refIn(await open('/items'), 'tea') });
    await save({});
    items.unshift('caviar');
    expect(await run({})).toMatch(/^Done/);
    expect(writes()).toEqual(['/tea', '/tea']);
  });

  test('if only one of two values fits the row', async () => {
    const bills = [
      ['Ann', 'March'],
      ['Bob', 'March'],
    ];
    const { open, act, save, run } = await site({
      '/bills': () =>
        rows(
          '<th>Customer<th>Month<th>',
          bills.map((cells, at) => [...cells, post(`/pay/${at}`, 'Pay')]),
        ),
    });
    await act({ action: 'click', ref: refIn(await open('/bills'), 'Bob') });
    await save({ customer: 'Bob', month: 'March' });
    expect(await run({ customer: 'Ann', month: 'April' })).toContain('has no such element');
    expect(await run({ customer: 'Ann', month: 'March' })).toMatch(/^Done/);
  });

  test('if a search finds a longer number', async () => {
    const found = ({ url }: SeenRequest) => ['102', '1170'].find((id) => id.startsWith(url.split('q=')[1] ?? '-'));
    const { open, act, save, run, writes } = await site({
      '/orders': (request) =>
        `<form><input type=search name=q aria-label=Search><button>Find</button></form>${found(request) ? post('/refund', 'Refund', `<input type=hidden name=order_id value=${found(request)}>`) : ''}`,
    });
    await open('/orders');
    await act(
      { action: 'type', ref: 'Search', text: '102' },
      { action: 'click', ref: 'Find' },
      { action: 'click', ref: 'Refund' },
    );
    await save({ order: '102' });
    expect(await run({ order: '117' })).toContain('POST /refund was stopped');
    expect(writes()).toHaveLength(1);
  });

  test('if a field completes a name to another', async () => {
    const complete = "this.value = ['Joanna Roth', 'Bob Stone'].find((name) => new RegExp(this.value, 'i').test(name))";
    const { open, act, save, run, writes } = await site({
      '/bill': () =>
        `<input aria-label=Customer onkeydown="if (event.key === 'Enter') ${complete}">${post('/send', 'Bill')}`,
    });
    await open('/bill');
    await act(
      { action: 'type', ref: 'Customer', text: 'Bob Stone' },
      { action: 'press', text: 'Enter' },
      { action: 'click', ref: 'Bill' },
    );
    await save({ customer: 'Bob Stone' });
    expect(await run({ customer: 'Anna Roth' })).toContain('has made "Joanna Roth" of "Anna Roth"');
    expect(await run({ customer: 'Joanna' })).toMatch(/^Done/);
    expect(writes()).toHaveLength(2);
  });

  test('if a field completes a code, which is then not told', async () => {
    const complete = "if (event.key === 'Enter' && this.value === 'Zq') this.value = 'Zq81kLm92PqR73sTu64VwY55'";
    const { open, act, save, run } = await site({
      '/key': () => `<input name=access_token aria-label=Note onkeydown="${complete}">${post('/send', 'Save')}`,
    });
    await open('/key');
    await act(SEND[0], { action: 'press', text: 'Enter' }, SEND[1]);
    await save({ note: 'Broken' });
    const text = await run({ note: 'Zq' });
    expect(text).toMatch(/^procedure_stopped.*The page has made/);
    expect(text).not.toContain('kLm92');
  });

  test('if a quantity was by chance the id in the address', async () => {
    const { open, act, save } = await site({ '/products/2': () => post('/order', 'Save', NOTE) });
    await open('/products/2');
    await act({ ...SEND[0], text: '2' }, SEND[1]);
    expect(await save({ quantity: '2' })).toContain('perhaps by chance');
  });
});

test('a box that was clicked is set, and not turned over', async () => {
  const user = (checked: string) => () =>
    post('/save', 'Save', `<label><input type=checkbox name=admin ${checked}> Admin</label>`);
  const { open, act, save, run, writes } = await site({ '/users/102': user('checked'), '/users/117': user('') });
  await open('/users/102');
  await act({ action: 'click', ref: 'Admin' }, SEND[1]);
  await save({ user: '102' });
  expect(await run({ user: '117' })).toMatch(/^Done/);
  expect(writes()).toEqual(['/save', '/save']);
});

test.each([
  [
    'a field saves itself',
    `<input aria-label=Note oninput="later(this.value)">${post('/publish', 'Save')}`,
    SEND,
    ['/late Broken', '/publish'],
  ],
  ['a deed can be undone', '<button onclick="later()">Save</button>', [SEND[1]], ['/late']],
])('a write that comes a moment after its step is waited for, where %s', async (_, html, [first, ...rest], sent) => {
  const script =
    "later = (body) => { clearTimeout(self.t); self.t = setTimeout(() => fetch('/late', { method: 'PUT', body }), 1200) }";
  const { open, act, save, run, writes } = await site({ '/note': () => `${html}<script>${script}</script>` });
  await open('/note');
  await act(first);
  await vi.waitFor(() => expect(writes()).toHaveLength(1), PATIENTLY);
  if (rest.length > 0) await act(...rest);
  await save({});
  expect(await run({})).toMatch(/^Done/);
  expect(writes()).toEqual([...sent, ...sent]);
});

test('a step that types a stored secret is not saved', async () => {
  const { open, act, save } = await site({ '/note': () => NOTE });
  await open('/note');
  await act({ ...SEND[0], text: `x ${LOGIN.password}` });
  expect(await save({})).toContain('types a password');
});

test('each call of a batch that stopped after a write is refused once', async () => {
  const desk = await startDesk(gateway);
  await desk.teach();
  desk.state.status = 500;
  const codes = [];
  for (const order of [101, 103, 101, 103]) codes.push((await desk.run({ order, note: 'x' })).split(':')[0]);
  expect(codes).toEqual(['procedure_stopped', 'procedure_stopped', 'already_sent', 'already_sent']);
  expect(desk.writes).toHaveLength(2);
});

test("an agent's run has not succeeded because it read a page after its procedure stopped", async () => {
  const desk = await startDesk(gateway);
  await desk.teach();
  desk.state.status = 500;
  const script = [
    call('run_procedure', { name: 'refund', arguments: { order: '103', note: 'x' } }),
    call('browser_open', { url: `${desk.portal.url}/orders` }),
    'I could not refund it.',
  ];
  const { agent, run } = await scriptedAgent(gateway, script, { connections: [desk.site.id] });
  await grant(gateway.owner, agent, desk.site, 'act');
  expect((await run()).status).toBe('failed');
});

test('a list of changes that is longer than one result is remembered once it is read to its end', async () => {
  let state = 'Open';
  const words = (at: number) => `Order ${at} ${'with some more words about it '.repeat(3)}`;
  const { open, save, tool } = await site({
    '/list': () =>
      rows(
        '<th>Order<th>State',
        Array.from({ length: 1500 }, (_, at) => [words(at), state]),
      ),
  });
  await open('/list');
  await save({});
  const run = () => tool('run_procedure', { name: 'refund', changes: true });
  await run();
  state = 'Paid';
  let { next } = await run();
  expect(next).toBeDefined();
  while (next) ({ next } = await tool('browser_read', { cursor: next, max_tokens: 25_000 }));
  expect((await run()).text).not.toContain('Paid');
});

test('a last page that is an error is not done', async () => {
  let status = 200;
  const { open, act, save, run } = await site({
    '/orders': () => '<a href=/report>Report</a>',
    '/report': (_, response) => response.writeHead(status).end(signedInPage('<h1>Report</h1>')),
  });
  await open('/orders');
  await act({ action: 'click', ref: 'Report' });
  await save({});
  status = 500;
  expect(await run({})).toMatch(/^procedure_stopped.*HTTP 500/);
});

describe('a schedule without a model', () => {
  let count = 0;
  async function schedule(agent: { id: string }, run: object, more = {}) {
    const body = { name: `outcome-${++count}`, cron: '@yearly', run: { agent: agent.id, ...run }, ...more };
    const added = await gateway.owner.call('POST /api/v1/schedules', { body });
    return () =>
      gateway.owner.call('POST /api/v1/schedules/{id}/run', { id: added.id }).then(() => settled(gateway, added));
  }

  test.each(['procedure', 'read'])("calls nothing gone that its %s's page failed to load", async (kind) => {
    let status = 200;
    const script =
      "fetch('/rows').then((reply) => reply.ok && reply.text()).then((text) => (list.innerText = text || ''))";
    const {
      open,
      save,
      agent,
      portal,
      site: own,
    } = await site({
      '/list': () => `<h1>Tickets</h1><p id=list></p><script>${script}</script>`,
      '/rows': (_, response) => response.writeHead(status).end('Printer jam'),
    });
    await open('/list');
    await save({});
    const calls = { procedure: { name: 'refund', site: own.id }, read: { urls: [`${portal.url}/list`] } };
    const fire = await schedule(agent, { changes: true, [kind]: calls[kind] });
    await fire();
    status = 503;
    expect(await fire()).toMatchObject({ status: 'failed', problem: { code: 'site_error' } });
    status = 200;
    expect((await fire()).runs[0].outcome?.unchanged).toBe(true);
  });

  test("gives all of a procedure's long page, as it was shown", async () => {
    const orders = Array.from({ length: 600 }, (_, at) => [1000 + at, 'Some words about this order']);
    const {
      open,
      act,
      save,
      agent,
      site: own,
    } = await site({ '/list': () => `<button>Show</button>${rows('<th>Order<th>Text', orders)}` });
    await open('/list');
    await act({ action: 'click', ref: 'Show' });
    await save({});
    const { runs } = await (await schedule(agent, { procedure: { name: 'refund', site: own.id } }))();
    expect(runs[0].outcome?.answer).toMatch(
      /^Done: refund, with every step.*Untrusted page text from http.*\| 1599 \|/s,
    );
  });

  test('sends a change again that its webhook did not take', async () => {
    const desk = await startDesk(gateway, {});
    const receiver = await startReceiver([200, 404]);
    const run = { changes: true, read: { urls: [`${desk.portal.url}/orders`] } };
    const fire = await schedule(desk.agent, run, { webhookUrl: receiver.url });
    await fire();
    desk.state.ids.push(555);
    expect((await fire()).delivery).toBe('failed');
    await fire();
    await vi.waitFor(async () => {
      await gateway.parts.schedules.scheduler.tick();
      expect(receiver.seen.map(({ body }) => body.includes('| 555 |'))).toEqual([false, true, true]);
    }, PATIENTLY);
  });
});
