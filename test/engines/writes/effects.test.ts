import { expect, test } from 'vitest';
import { judgeRequest, type Reach } from '../../../src/core/policy/reach.ts';
import { isActionLink } from '../../../src/engines/writes/links.ts';
import { effectOfLink } from '../../../src/engines/writes/page-traffic.ts';
import { loading, pressing, SITE, touched, wire } from './traffic.ts';

const lines = (text: string) => text.trim().split(/\s+/);
type Row = [is: string, line: string, body?: unknown, headers?: Record<string, string>];

test.each(
  lines(`/orders?q=delete /orders?status=trash /orders?deleted=1 /mail/trash /archive/2024 /blog/2024/archive
    /blog/how-to-delete-an-order /docs/delete-account /wiki/Delete /amy/repo/src/branch/main/delete /files/delete.go
    /orders/7/edit /orders/add /index.php?action=edit&id=7 /?action=clear_filter /orders?remove_filter=open
    /questions/7/reset-router /password/reset /amy/repo/archive/main.zip /orders?sort=delete /orders/7/history
    /?_task=mail&_action=list&_mbox=Trash /authorize?client_id=a&response_type=code&nonce=b /search?q=logout
    /graphql?query={orders{id}} /orders?page_token=abc /orders?action=-1 /settings/api-keys /account/password`),
)('a GET of %s reads', (address) => {
  expect(effectOfLink(new URL(address, SITE)).is).toBe('read');
});

test.each(
  lines(`/orders/7/delete /orders/delete/7 /delete_order.php?id=7 /orderDelete.aspx?n=7 /index.php?action=delete&id=8
    /?do=remove /?delete=7 /?r=post/delete&id=1 /posts/3/trash /post.php?action=trash /orders/7/cancel /cart/remove
    /orders/7/%64elete /cancel.php?order_id=7 /?cmd=markRead /a?_wpnonce=ab12 /a?_method=DELETE /#/orders/7/delete
    /graphql?query=mutation{archive} /sql.php?sql_query=DROP+TABLE+a /wiki/7/delete /tags/delete?id=3 /unsubscribe/x`),
)('a GET of %s writes', (address) => {
  expect(effectOfLink(new URL(address, SITE)).is).toBe('write');
});

test.each<Row>([
  ['read', 'POST /api/orders', { page: 1 }],
  ['read', 'POST /json', { method: 'web.update_ui', params: [] }],
  ['read', 'POST /api/analytics', { from: '2024' }],
  ['read', 'POST /api/events', { start: 1 }],
  ['read', 'GET /ajax?action=rows&_ajax_nonce=ab12'],
  ['read', 'GET /views/deleteDialog.html'],
  ['read', 'asset GET /icons/logout.svg'],
  ['write', 'DELETE /orders/12'],
  ['write', 'PUT /workspace', {}],
  ['write', 'PATCH /orders/12', {}],
  ['write', 'POST /orders/12/delete'],
  ['write', 'POST /notices/mark-all-read'],
  ['write', 'POST /notices/4/read'],
  ['write', 'POST /rpc', { method: 'orders.archive' }],
  ['write', 'POST /rpc', { method: 'getOrCreateCart' }],
  ['write', 'POST /orders/12', '_method=delete'],
  ['write', 'POST /orders/12', '', { 'x-http-method-override': 'PUT' }],
  ['write', 'page POST /orders', 'page=2'],
  ['write', 'GET /ajax?action=delete&id=1'],
  ['write', 'asset GET /orders/7/delete'],
  ['write', 'SEND /ws', { type: 'delete', id: 1 }],
  ['noise', 'beacon POST /b', 'x'],
])('as a page loads, this is a %s: %s %j', (is, ...request) => {
  expect(loading().effectOf(wire(...request)).is).toBe(is);
});

const persisted = (operationName: string) => ({ operationName, extensions: { persistedQuery: { sha256Hash: 'ab' } } });

test.each<Row>([
  ['read', 'page GET /orders?q=lamp'],
  ['read', 'GET /api/orders/7'],
  ['read', 'PROPFIND /dav/a'],
  ['read', 'POST /graphql', { query: '# mutation\nquery A($a: In = {b: "} mutation {"}) { a }' }],
  ['read', 'POST /api', [{ query: '{ a }' }, { query: 'query { b }' }]],
  ['read', 'POST /graphql', { query: 'query A { a } mutation B { b }', operationName: 'A' }],
  ['read', 'POST /graphql', 'query { a }'],
  ['read', 'POST /graphql', persisted('OrdersQuery')],
  ['read', 'GET /graphql?operationName=Orders&extensions={"persistedQuery":{"sha256Hash":"ab"}}'],
  ['write', 'POST /graphql', { query: 'query A { a } mutation B { b }', operationName: 'B' }],
  ['write', 'POST /graphql', { query: 'query A { a } mutation B { b }' }],
  ['write', 'POST /graphql', [{ query: '{ a }' }, { query: 'fragment F on A { a } mutation { b }' }]],
  ['write', 'POST /graphql', [{ query: '{ a }' }, { other: 1 }]],
  ['write', 'POST /graphql?query=mutation{b}', { query: '{ a }' }],
  ['write', 'POST /graphql', persisted('Tidy')],
  ['write', 'POST /saved', { title: 'Mine', query: '{ a }' }],
  ['write', 'POST /api/search', { q: 'never drawn' }],
  ['write', 'beacon POST /drafts', 'text=a'],
  ['write', 'POST /api/events', { title: 'Lunch' }],
  ['write', 'POST /hosts/7/ping'],
  ['write', 'POST /settings/analytics', { on: true }],
  ['write', 'POST https://api.other.test/orders', { a: 1 }],
  ['noise', 'POST /analytics', { event: 'click' }],
  ['noise', 'beacon POST /collect', 'x'],
  ['noise', 'POST /api/events', { event: 'click' }],
  ['noise', 'POST /api/heartbeat'],
  ['noise', 'POST /wp-admin/admin-ajax.php', 'action=heartbeat&_nonce=1'],
  ['noise', 'POST /?_task=mail&_action=refresh', '_mbox=INBOX&_unlock=loading1'],
  ['noise', 'POST /log', { level: 'error', message: 'a' }],
  ['noise', 'POST https://o1.ingest.test/api/5/envelope/?sentry_key=a', 'x'],
  ['noise', 'POST https://www.google-analytics.com/g/x'],
  ['read', 'POST /oauth/token', 'grant_type=refresh_token&refresh_token=a'],
  ['read', 'POST /api/auth/refresh'],
  ['read', 'POST /refresh'],
  ['read', 'POST /refresh', '9f3a1c0b7d52e8649f3a1c0b7d52e864'],
  ['read', 'POST /api/user/auth-tokens/rotate'],
  ['read', 'POST /token', { refresh: 'a' }],
  ['read', 'POST /api/v1/session/renew', { csrf: 'a' }],
  ['read', 'POST /graphql', { query: 'mutation { refreshToken { token } }' }],
  ['write', 'POST /graphql', { query: 'mutation RefreshToken { refreshToken archive }' }],
  ['write', 'POST /feeds/7/refresh'],
  ['read', 'SEND /ws', 'ping'],
  ['read', 'SEND /ws', { type: 'subscribe', channel: 'orders' }],
  ['read', 'SEND /ws', { mode: 'cancel', request_id: 2 }],
  ['read', 'SEND /socket.io/?EIO=4', '3'],
  ['read', 'SEND /ws', [null, '4', 'phoenix', 'heartbeat', {}]],
  ['read', 'SEND /hub', '{"type":6}\x1e'],
  ['read', 'SEND /stomp', 'SUBSCRIBE\nid:1\n\n'],
  ['read', 'SEND /ws', { type: 'subscribe', id: '1', payload: { query: 'subscription { a }' } }],
  ['write', 'SEND /ws', { type: 'subscribe', id: '1', payload: { query: 'mutation { a }' } }],
  ['write', 'SEND /ws', { type: 'cancel', id: 7 }],
  ['write', 'SEND /ws', { text: 'hello' }],
  ['write', 'SEND /ws', 'hello everyone'],
  ['write', 'SEND /ws', '3'],
  ['write', 'SEND /socket.io/?EIO=4', '42["input",{"text":"a"}]'],
  ['write', 'SEND /cable', { command: 'message', data: '{"action":"speak"}' }],
  ['write', 'SEND /ws', new Uint8Array([0, 1])],
])('after a gesture, this is a %s: %s %j', (is, ...request) => {
  expect(touched().effectOf(wire(...request)).is).toBe(is);
});

test.each<[string, string, unknown, unknown]>([
  ['read', 'POST /api/orders', { page: 1 }, { page: 2, status: 'open' }],
  ['read', 'POST /api/orders', {}, { q: 'delete me' }],
  ['read', 'POST /api/orders', { type: 'invoice' }, { type: 'credit' }],
  ['read', 'POST /api', { filter: [{ op: 'eq' }] }, { filter: [{ op: 'gt' }, { op: 'lt' }] }],
  ['read', 'POST /rpc', { method: 'orders.list', id: 1 }, { method: 'orders.list', id: 2, params: { state: 'a' } }],
  ['read', 'POST /ajax', 'action=rows&p=1', 'action=rows&p=2'],
  ['read', 'POST /graphql', persisted('Orders'), { ...persisted('Orders'), variables: { state: 'a' } }],
  [
    'read',
    'POST /RPC2',
    '<methodCall><methodName>a.rows</methodName>1',
    '<methodCall><methodName>a.rows</methodName>2',
  ],
  ['read', 'SEND /ws', { mode: 'objects', prefix: '' }, { mode: 'objects', prefix: 'a/' }],
  ['write', 'POST /api/orders', { page: 1 }, { title: 'New' }],
  ['write', 'POST /api/orders', { page: 1 }, { page: 1, delete: 7 }],
  ['write', 'POST /api/order', { id: 1 }, { id: 1, title: 'New' }],
  ['write', 'POST /api/person', { order_id: 1 }, { order_id: 1, first_name: 'A' }],
  ['write', 'POST /api', { type: 'list' }, { type: 'tidy' }],
  ['write', 'POST /rpc', { method: 'orders.list' }, { method: 'orders.tidy' }],
  ['write', 'POST /rpc', [{ method: 'rows' }], [{ method: 'rows' }, { method: 'tidy' }]],
  ['write', 'POST /ajax', 'action=rows', 'action=tidy'],
  ['write', 'POST /sql', { query: 'select 1' }, { query: 'delete from orders' }],
  ['write', 'POST /RPC2', '<methodCall><methodName>a.rows</methodName>', '<methodCall><methodName>a.tidy</methodName>'],
  ['write', 'SEND /ws', { type: 'rows' }, { type: 'tidy' }],
])('it is a %s when %s drew with %j, and a gesture sends %j', (is, line, drawn, sent) => {
  expect(touched([wire(line, drawn)]).effectOf(wire(line, sent)).is).toBe(is);
});

test.each<Row>([
  ['POST /orders/{id}/refund', 'page POST /orders/7/refund?x=1', 'amount=12'],
  ['POST /graphql Archive', 'POST /graphql', { query: 'mutation Archive { archive }' }],
  ['POST /graphql archive', 'POST /graphql', { query: 'mutation { done: archive(id: 1) { id } }' }],
  ['DELETE /orders/{id}', 'page POST /orders/0b9f6c2e-6f0a-4b5e-9d3c-1a2b3c4d5e6f', '_method=delete'],
  ['POST /orders delete', 'page POST /orders', 'q=a&btnDelete=Go'],
  ['POST api.other.test/a', 'POST https://api.other.test/a'],
])('the kind is %s for %s %j', (kind, ...request) => {
  expect(touched().effectOf(wire(...request)).kind).toBe(kind);
});

test('a button that saves is not taken for a repeat, but the list that it redraws is', () => {
  const requests = [wire('POST /api/note', { id: 1, text: '' }), wire('POST /api/notes', { page: 1 })];
  const traffic = touched(requests, pressing('Save'));
  expect(requests.map((request) => traffic.effectOf(request).is)).toEqual(['write', 'read']);
});

test('a save is no drawing, whether it comes late or is tried again at the next load', () => {
  const traffic = loading();
  traffic.noteAtRest();
  expect(traffic.effectOf(wire('POST /drafts', { text: '' })).is).toBe('write');
  traffic.noteGesture();
  expect(traffic.effectOf(wire('POST /notes', { text: 'a' })).is).toBe('write');
  traffic.noteDocument(`${SITE}/other`);
  expect(traffic.effectOf(wire('POST /notes', { text: 'a' })).is).toBe('write');
});

test('a new route draws itself with what is named a read, or only names the route', () => {
  const traffic = touched();
  traffic.noteRoute(new URL('/browser/plans', SITE), true);
  const requests = [
    wire('POST /rpc', { method: 'getPlans' }),
    wire('SEND /ws', { mode: 'objects', bucket: 'plans', request_id: 1 }),
    wire('POST /notes', { text: 'a' }),
    wire('SEND /ws', { mode: 'note', bucket: 'plans', text: 'a' }),
  ];
  expect(requests.map((request) => traffic.effectOf(request).is)).toEqual(['read', 'read', 'write', 'write']);
});

test('a GET that follows a confirmation writes, but not a poll, a redirect or what the agent opens next', () => {
  const traffic = touched([wire('GET /count?t=1')]);
  traffic.noteConfirmation();
  const is = (line: string, redirected = false) => traffic.effectOf({ ...wire(line), redirected }).is;
  expect([is('page GET /orders/7/gone'), is('GET /gone?id=7')]).toEqual(['write', 'write']);
  expect([is('GET /count?t=2'), is('page GET /orders', true)]).toEqual(['read', 'read']);
  traffic.noteAtRest();
  expect([is('page GET /orders'), is('page GET /orders/7/gone')]).toEqual(['read', 'write']);
});

test("a link that asks first writes, also when the page's own dialog follows it later", () => {
  const traffic = touched([], pressing('Order 7', { confirms: true, address: `${SITE}/orders/7/gone` }));
  traffic.noteGesture(pressing('OK'));
  expect(traffic.effectOf(wire('page GET /orders/7/gone')).is).toBe('write');
});

test.each([
  ['Delete', 'write'],
  ['Remove this order', 'write'],
  ['Sign out', 'account'],
  ['Remove filter', 'read'],
  ['Remove the old logo from the footer', 'read'],
])('a link that says "%s" is a %s', (label, is) => {
  expect(touched([], pressing(label)).effectOf(wire('page GET /x/7')).is).toBe(is);
});

test('a path limit holds on what a gesture loads, and granted pages still draw themselves', () => {
  const reach: Reach = {
    domains: ['shop.example.com'],
    signInOrigins: [],
    strict: false,
    access: 'read',
    paths: ['/orders'],
  };
  const traffic = loading();
  const refused = (...addresses: string[]) =>
    addresses.filter((each) => traffic.judgeData(wire(`GET ${each}`), (request) => judgeRequest(reach, request)));
  expect(refused('/api/rows?page=1')).toEqual([]);
  traffic.noteGesture();
  expect(refused('/api/rows?page=2', '/api/v2/orders/7.json', '/chunks/7.js', '/auth/refresh')).toEqual([]);
  expect(refused('/admin', '/api/admin/orders', '/api/orders%2f..%2fadmin')).toHaveLength(3);
  traffic.noteRoute(new URL('/orders/7', SITE), true);
  expect(refused('/api/lines/7')).toEqual([]);
  traffic.noteGesture();
  traffic.noteRoute(new URL('/admin', SITE), false);
  expect(refused('/api/pay')).toEqual(['/api/pay']);
  traffic.noteDocument(`${SITE}/orders#admin`);
  expect(refused('/api/me', '/admin')).toEqual(['/admin']);
});

test.each([
  ['/logout', true],
  ['/users/sign_out', true],
  ['/wp-login.php?action=logout', true],
  ['/post.php?action=trash&_wpnonce=ab12', true],
  ['/doku.php?do=x&sectok=ab12', true],
  ['/%6cogout/%zz', true],
  ['/d%C3%A9connexion', true],
  ['/logout.js', true],
  ['/img/icon-logout.svg', false],
  ['/search?q=logout', false],
  ['/blog/how-to-log-out-safely', false],
  ['/orders?page_token=abc', false],
])('%s is an action link: %s', (path, acts) => {
  expect(isActionLink(new URL(path, SITE))).toBe(acts);
});
