import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { type SeenRequest, serve } from './http.ts';

export const LOGIN = { username: 'clerk', password: 'T0p "s3cret" &<pw>+%2F=é' };

type Page = (request: SeenRequest, response: ServerResponse) => unknown;

const FORM = `<form method="post" action="/login"><input name="user" aria-label="User">
  <input name="pass" type="password" aria-label="Password"><button>Sign in</button></form>`;

/** The ways in which sites turn a signed-out visitor away. */
export const WALLS = {
  redirect: (_request, response) => response.writeHead(302, { location: '/login' }).end(),
  form: (_request, response) => response.end(`<h1>Permission denied</h1>${FORM}`),
  401: (_request, response) => response.writeHead(401).end('<a href="/login">Sign in</a>'),
  403: (_request, response) => response.writeHead(403).end('<h1>Forbidden</h1><a href="/login">Sign in</a>'),
  404: (_request, response) => response.writeHead(404).end('<h1>Not found</h1><a href="/login">Sign in</a>'),
  teaser: (_request, response) => response.end('<h1>News</h1><p>Subscribe to go on.</p><a href="/login">Log in</a>'),
} satisfies Record<string, Page>;

export const signedInPage = (body: string) => `<title>Portal</title><a href="/logout">Sign out</a><main>${body}</main>`;

/** A site with a form login and a cookie session. Every path but /login needs the session. */
export async function startPortal({ wall = WALLS.redirect as Page, pages = {} as Record<string, Page> } = {}) {
  const sessions = new Set<string>();
  const state = { password: LOGIN.password, signIns: 0, rejections: 0 };
  const newSession = () => {
    const id = randomBytes(16).toString('hex');
    sessions.add(id);
    return id;
  };
  const server = await serve((request, response) => {
    const { pathname } = new URL(request.url, 'http://portal');
    if (pathname === '/favicon.ico') return response.writeHead(204).end();
    if (pathname === '/login' && request.method === 'GET') return response.end(FORM);
    if (pathname === '/login') {
      if (new URLSearchParams(request.body).get('pass') !== state.password) {
        state.rejections++;
        return response.end(`<p role="alert">Incorrect password</p>${FORM}`);
      }
      state.signIns++;
      return response
        .writeHead(303, { location: '/home', 'set-cookie': `sid=${newSession()}; Path=/; HttpOnly` })
        .end();
    }
    if (!sessions.has(sessionOf(request))) return wall(request, response);
    const page = pages[pathname];
    return page
      ? page(request, response)
      : response.end(signedInPage(`<h1>Members</h1><p>Private text of ${pathname}</p>`));
  });
  /** A Playwright storage-state file with this session. */
  const stateFile = (value = newSession()) =>
    Buffer.from(
      JSON.stringify({
        cookies: [
          {
            name: 'sid',
            value,
            domain: '127.0.0.1',
            path: '/',
            expires: -1,
            httpOnly: true,
            secure: false,
            sameSite: 'Lax',
          },
          { name: 'tracker', value: 'x'.repeat(20), domain: '.ads.example', path: '/', expires: -1 },
        ],
        origins: [],
      }),
    );
  return { ...server, sessions, state, newSession, stateFile };
}

export function sessionOf(request: SeenRequest) {
  return /\bsid=(\w+)/.exec(request.headers.cookie ?? '')?.[1] ?? '';
}

export type Portal = Awaited<ReturnType<typeof startPortal>>;
