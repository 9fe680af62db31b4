import type { ServerResponse } from 'node:http';
import { onTestFinished } from 'vitest';
import { type SeenRequest, serve, type TestServer } from '../../support/http.ts';
import { PASSWORD, USERNAME } from './task.ts';

export type Visit = { request: SeenRequest; response: ServerResponse; fields: URLSearchParams; signedIn: boolean };
/** A page, or a function that gives one or answers by itself. */
export type Route = string | ((visit: Visit) => string | undefined | Promise<string | undefined>);

export const FIELDS = '<input name="user" aria-label="User"><input name="pass" type="password">';
export const form = (inner = `${FIELDS}<button>Log in</button>`, action = '/session') =>
  `<form method="post" action="${action}">${inner}</form>`;
export const PRIVATE = '<h1>Orders</h1><p>MARKER</p><a href="/logout">Log out</a>';

export const redirect =
  (location: string, status = 302) =>
  ({ response }: Visit) =>
    void response.writeHead(status, { location }).end();

export const answer =
  (status: number, page: string) =>
  ({ response }: Visit) =>
    void response.writeHead(status).end(page);

/** Starts a session, and goes on to `location`. */
export const admit =
  (location = '/private') =>
  (visit: Visit) => {
    visit.response.setHeader('set-cookie', 'sid=1; Path=/; HttpOnly');
    return redirect(location)(visit);
  };

export const run = (route: Route, visit: Visit) => (typeof route === 'string' ? route : route(visit));

export const checking =
  (right: Route, wrong: Route = `<p class="error">Wrong username or password.</p>${form()}`): Route =>
  (visit) =>
    run(visit.fields.get('user') === USERNAME && visit.fields.get('pass') === PASSWORD ? right : wrong, visit);

export const members =
  (signedOut: Route, signedIn: Route = PRIVATE): Route =>
  (visit) =>
    run(visit.signedIn ? signedIn : signedOut, visit);

/** A server of these pages by path, for the length of one test. */
export async function pages(routes: Record<string, Route>, host = 'site.test') {
  const server = await serve(async (request, response) => {
    const route = routes[request.url.replace(/\?.*/, '')] ?? answer(404, 'Not found');
    const fields = new URLSearchParams(request.body || request.url.split('?')[1]);
    const page = await run(route, { request, response, fields, signedIn: /sid=1/.test(request.headers.cookie ?? '') });
    if (page !== undefined) response.end(`<!doctype html>${page}`);
  });
  onTestFinished(async () => void (await server.close()));
  return { ...server, url: `http://${host}:${server.port}`, routes };
}

/** An ordinary site: `/private` redirects to `/login`, whose form posts to `/session`. */
export const site = (routes: Record<string, Route> = {}) =>
  pages({ '/private': members(redirect('/login')), '/login': form(), '/session': checking(admit()), ...routes });

/** The requests that brought a server the password. */
export const passwordsSeen = ({ seen }: Pick<TestServer, 'seen'>) =>
  seen.filter(({ url, body }) => [url, body].some((text) => /pa(\$\$|%24%24)/.test(text)));

/** A script that sends the page's form by `fetch`, and then runs `then` with the `response`. */
export const sendByScript = (then: string) => `<script>
  document.addEventListener('submit', async (event) => {
    event.preventDefault();
    const response = await fetch('/session', { method: 'POST', body: new URLSearchParams(new FormData(event.target)) });
    ${then}
  });
</script>`;
