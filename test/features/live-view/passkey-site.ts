import { randomBytes } from 'node:crypto';
import * as webauthn from '@simplewebauthn/server';
import { serve } from '../../support/http.ts';
import { LOGIN, sessionOf, signedInPage } from '../../support/portal.ts';

/** How the site asks: by a button, in the autofill list, after the username, or after the password. */
export type Way = 'button' | 'autofill' | 'username' | 'second';

const SCRIPT = `<p role="alert" id="said"></p><script>
  const post = (path, body) => fetch(path, { method: 'POST', body: JSON.stringify(body) });
  const text = (bytes) => bytes && new Uint8Array(bytes).toBase64({ alphabet: 'base64url', omitPadding: true });
  async function finish(path, body, next) {
    const { error } = await (await post(path, body)).json();
    if (error) said.textContent = error;
    else location = next;
  }
  async function use(mediation) {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(await (await post('/key/ask')).json());
    const key = await navigator.credentials.get({ publicKey, mediation }).catch((error) => void (document.title = error.name));
    if (!(key instanceof PublicKeyCredential)) return;
    const names = ['clientDataJSON', 'authenticatorData', 'signature', 'userHandle'];
    const response = Object.fromEntries(names.map((name) => [name, text(key.response[name])]));
    await finish('/key/use', { id: key.id, rawId: text(key.rawId), type: key.type, response }, '/home');
  }
  async function add() {
    const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(await (await post('/key/new')).json());
    const key = await navigator.credentials.create({ publicKey }).catch((error) => void (document.title = error.name));
    if (key) await finish('/key/add', key, '/settings');
  }</script>`;

const USER = '<p><input name="user" aria-label="User" autocomplete="username webauthn">';
export const PASSWORD = `<h1>Sign in</h1><form method="post" action="/login">${USER}
  <p><input name="pass" type="password" aria-label="Password"><p><button>Sign in</button></form>`;

const SIGN_IN_PAGES: Record<Way, string> = {
  button: `${PASSWORD}<button id="key" hidden onclick="use()">Sign in with a passkey</button>${SCRIPT}
    <script>PublicKeyCredential.isUserVerifyingPlatformAuthenticatorAvailable().then((is) => (key.hidden = !is))</script>`,
  autofill: `${PASSWORD}${SCRIPT}
    <script>PublicKeyCredential.isConditionalMediationAvailable().then((is) => is && use('conditional'))</script>`,
  username: `<h1>Sign in</h1><form method="post" action="/who">${USER}<button>Next</button></form>`,
  second: PASSWORD,
};

/** A site whose passkeys are verified by SimpleWebAuthn: origin, challenge, signature, user verification and counter. */
export async function startPasskeySite(way: Way, host = 'localhost') {
  const sessions = new Set<string>();
  const halfway = new Set<string>();
  const challenges = new Set<string>();
  const keys = new Map<string, webauthn.WebAuthnCredential>();
  const counts = { passwords: 0, signatures: 0, signedIn: 0 };
  const state = {
    password: LOGIN.password,
    /** How it answers every new passkey, or every signature, in place of verifying it. */
    adding: undefined as { status: number; error: string } | undefined,
    using: undefined as { status: number; error: string } | undefined,
    /** In place of its sign-in page. */
    signInPage: undefined as string | undefined,
  };
  const rpID = host.replace(/^www\./, '');
  const isResident = way === 'button' || way === 'autofill';
  const server = await serve(async (request, response) => {
    const id = sessionOf(request);
    const enter = (into: Set<string>) => {
      const fresh = randomBytes(16).toString('hex');
      into.add(fresh);
      response.setHeader('set-cookie', `sid=${fresh}; Path=/; HttpOnly`);
    };
    const go = (location: string) => response.writeHead(303, { location }).end();
    const json = (body: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const ask = (options: { challenge: string }) => challenges.add(options.challenge) && json(options);
    const expected = {
      expectedChallenge: (challenge: string) => challenges.delete(challenge),
      // Any origin of its own will do, so that only the gateway keeps a passkey to one.
      expectedOrigin: `http://${request.headers.host}`,
      expectedRPID: rpID,
    };
    switch (`${request.method} ${request.url}`) {
      case 'GET /favicon.ico':
        return response.writeHead(204).end();
      case 'GET /login':
        return response.end(state.signInPage ? state.signInPage + SCRIPT : SIGN_IN_PAGES[way]);
      case 'GET /enter':
        enter(sessions);
        return go('/settings');
      case 'POST /login':
        counts.passwords++;
        if (new URLSearchParams(request.body).get('pass') !== state.password)
          return response.end(`<p role="alert">Incorrect password</p>${PASSWORD}`);
        enter(way === 'second' ? halfway : sessions);
        return go(way === 'second' ? '/key' : '/home');
      case 'POST /who':
        if (new URLSearchParams(request.body).get('user') === LOGIN.username) enter(halfway);
        return go('/key');
      case 'GET /key':
        return halfway.has(id)
          ? response.end(`<h1>Use your security key</h1>${SCRIPT}<script>use()</script>`)
          : go('/login');
      case 'POST /key/ask': {
        const allowCredentials = isResident ? [] : [{ id: 'b3RoZXI' }, ...[...keys.keys()].map((key) => ({ id: key }))];
        return ask(await webauthn.generateAuthenticationOptions({ rpID, allowCredentials }));
      }
      case 'POST /key/use': {
        counts.signatures++;
        if (state.using) return json(state.using, state.using.status);
        const given = JSON.parse(request.body);
        const credential = keys.get(given.id);
        if (!credential) return json({ error: 'That passkey was not recognised.' }, 400);
        const check = await webauthn
          .verifyAuthenticationResponse({ ...expected, response: given, credential })
          .catch(String);
        if (typeof check === 'string' || !check.verified) return json({ error: `Invalid passkey: ${check}` }, 400);
        credential.counter = check.authenticationInfo.newCounter;
        counts.signedIn++;
        enter(sessions);
        return json({});
      }
      case 'POST /key/new':
        return ask(
          await webauthn.generateRegistrationOptions({
            ...{ rpName: 'Shop', rpID, userName: LOGIN.username },
            authenticatorSelection: isResident
              ? { residentKey: 'required' }
              : { residentKey: 'discouraged', authenticatorAttachment: 'cross-platform' },
          }),
        );
      case 'POST /key/add': {
        if (state.adding) return json(state.adding, state.adding.status);
        const { registrationInfo } = await webauthn.verifyRegistrationResponse({
          ...expected,
          response: JSON.parse(request.body),
        });
        if (registrationInfo && sessions.has(id)) keys.set(registrationInfo.credential.id, registrationInfo.credential);
        return json({});
      }
    }
    if (!sessions.has(id)) return go(halfway.has(id) ? '/key' : '/login');
    const pages: Record<string, string> = {
      '/settings': `<p>${keys.size} keys</p><button id="add" onclick="add()">Add one</button>
        <a href="/pay" target="_blank">Pay</a><iframe src="/framed"></iframe>`,
      '/framed': '<button onclick="use()">Framed</button>',
      '/nag': `<script>const publicKey = { challenge: new Uint8Array(16) };
        const nag = () => navigator.credentials.get({ publicKey }).then((key) => post('/key/use', key), () => {});
        setInterval(nag, 50)</script>`,
      '/pay': '<script>addEventListener("load", () => use())</script>',
    };
    return response.end(signedInPage(`<p>Private text of ${request.url}</p>${pages[request.url] ?? ''}${SCRIPT}`));
  });
  const signOut = () => {
    sessions.clear();
    halfway.clear();
  };
  return { ...server, url: `http://${host}:${server.port}`, keys, counts, state, signOut };
}
