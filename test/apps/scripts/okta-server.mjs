// An application that signs in through Okta, and the org that hosts the widget for it.
// A test reads the latest sign-in at /GENERATION/POLICY/record, and answers its push at …/phone?tap=NUMBER|deny|late.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { json } from 'node:stream/consumers';
import { Transaction } from './okta-idx.mjs';

const PORT = Number(process.env.PORT);
const APP = `http://127.0.0.1:${PORT}`;
const ORG = `http://localhost:${PORT + 1}`;
const BUNDLES = { backbone: 'okta-sign-in.min', next: 'okta-sign-in.next' };
const POLICIES = {
  password: ['identify', ['password']],
  'one-page': ['both'],
  'chooser-first': ['identify', ['verify', 'key', 'password']],
  totp: ['both', ['totp']],
  'chooser-after': ['identify', ['password'], ['phone', 'key', 'verify', 'totp']],
  verify: ['both', ['phone', 'verify'], 'stay'],
  stay: ['identify', ['password'], 'stay'],
  'stay-first': ['identify', 'stay', ['password']],
  enrol: ['identify', ['password'], 'enrol'],
};
const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml', '.json': 'application/json' };

const byHandle = new Map();
const latest = new Map();
const codes = new Set();
const sessions = new Set();

const page = (body) => [200, { 'content-type': 'text/html; charset=utf-8' }, `<!doctype html><html lang="en">${body}`];
const data = (status, body) => [status, { 'content-type': 'application/json' }, JSON.stringify(body)];
const redirect = (location, headers) => [302, { location, ...headers }];

function application({ pathname, searchParams }, request) {
  const [, generation, policy, rest] = pathname.split('/');
  if (!BUNDLES[generation] || !POLICIES[policy]) return [404];
  const home = `/${generation}/${policy}/`;
  const signIn = latest.get(home);
  if (rest === 'record') return data(200, { ...signIn?.record, number: signIn?.push?.number });
  if (rest === 'phone') return data(200, Object.assign(signIn.push, { tapped: searchParams.get('tap') }));
  if (rest === 'callback' && codes.delete(searchParams.get('code'))) {
    const id = randomUUID();
    sessions.add(id);
    return redirect(home, { 'set-cookie': `app=${id}; Path=${home}; HttpOnly` });
  }
  if (!sessions.has(/\bapp=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1]))
    return redirect(`${ORG}/oauth2/v1/authorize?client_id=reports&response_type=code&state=${home}`);
  return page(`<title>Reports</title><h1>Reports</h1><p>${process.env.MARKER}</p><a href="/logout">Sign out</a>`);
}

async function org({ pathname, searchParams }, request) {
  if (pathname === '/oauth2/v1/authorize') return widget(searchParams.get('state'));
  if (pathname === '/login/token/redirect') {
    const { signIn, home } = byHandle.get(searchParams.get('stateToken'));
    const code = randomUUID();
    if (signIn.isDone) codes.add(code);
    return redirect(`${APP}${home}callback?code=${code}`, { 'set-cookie': `idx=${randomUUID()}; Path=/; HttpOnly` });
  }
  if (pathname.startsWith('/idp/idx/') && request.method === 'POST') {
    const body = await json(request);
    const { signIn, home } = byHandle.get(body.stateHandle ?? body.stateToken);
    const path = pathname.slice('/idp/idx/'.length);
    if (path === 'identify') latest.set(home, signIn);
    return data(...signIn.answer(path, body));
  }
  if (!pathname.startsWith('/widget/')) return [404];
  const file = await readFile(`package/dist/${pathname.slice('/widget/'.length)}`);
  return [200, { 'content-type': `${TYPES[extname(pathname)] ?? 'application/octet-stream'}; charset=utf-8` }, file];
}

function widget(home) {
  const [, generation, policy] = home.split('/');
  const signIn = new Transaction(ORG, POLICIES[policy]);
  byHandle.set(signIn.handle, { signIn, home });
  const settings = { baseUrl: ORG, stateToken: signIn.handle, assets: { baseUrl: '/widget' } };
  return page(`<title>Example Org - Sign In</title><link rel="stylesheet" href="/widget/css/${BUNDLES[generation]}.css">
    <div id="okta-login-container"></div><script src="/widget/js/${BUNDLES[generation]}.js"></script>
    <script>new OktaSignIn(${JSON.stringify(settings)}).renderEl({ el: '#okta-login-container' }, () => {}, () => {})</script>
    <footer>Powered by <a href="https://www.okta.com/?internal_link=wic_login">Okta</a> <a href="/privacy">Privacy Policy</a></footer>`);
}

function listen(port, route) {
  createServer(async (request, response) => {
    const answer = async () => route(new URL(request.url, ORG), request);
    const [status, headers, body] = await answer().catch((error) => data(400, { error: String(error) }));
    response.writeHead(status, headers).end(body);
  }).listen(port, '127.0.0.1');
}

listen(PORT + 1, org);
listen(PORT, application);
