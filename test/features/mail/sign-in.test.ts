import { expect, test, vi } from 'vitest';
import { findLogin } from '../../../src/core/sites/logins.ts';
import { admit, checking, FIELDS, form, type Route, run, site, type Visit } from '../../engines/sign-in/site.ts';
import { PASSWORD, USERNAME } from '../../engines/sign-in/task.ts';
import { codeOf, useGateway } from '../../support/fixtures.ts';
import { post } from './post.ts';

const gateway = useGateway();
const CODE = '493817';
const KEY = 'b7e1c09d54f2a8367d1e';
const EMAIL = '<h1>Sign in</h1><input name="user" type="email" aria-label="Email">';
const CODE_FORM = form('<label>Code <input name="c" inputmode="numeric"></label><button>Verify</button>', '/code');

/** A site with its own address. A route made by `mailing` sends its text there, with LINK for the magic link. */
async function mailSite(
  routes: (mailing: (text: string, page: string) => Route) => Record<string, Route>,
  passwordless = false,
) {
  const mailing = (text: string, page: string) => async () => {
    const body = text.replace('LINK', `${server.url}/enter?key=${KEY}`);
    await post(gateway, { to: address as string, text: body });
    return page;
  };
  const server = await site({
    '/code': (visit: Visit) =>
      run(visit.fields.get('c') === CODE ? admit() : `<p class=error>Invalid code.${CODE_FORM}`, visit),
    '/enter': (visit: Visit) => run(visit.fields.get('key') === KEY ? admit() : 'Expired', visit),
    ...routes(mailing),
  });
  const url = `${server.url}/private`;
  const login = passwordless ? undefined : { username: USERNAME, password: PASSWORD };
  const connected = await gateway.connect({ url, login });
  const { id } = connected.site;
  const { address } = await gateway.owner.call('PUT /api/v1/sites/{id}/address', { id, body: { passwordless } });
  const mail = () => gateway.owner.call('GET /api/v1/sites/{id}/mail', { id });
  return { ...connected, id, server, address: address as string, mail, read: () => connected.read(url) };
}

test('an e-mailed code completes a sign-in, and one from before the attempt is not tried', async () => {
  const { read, address, server, mail } = await mailSite(() => ({
    '/session': checking(`<p>We sent a code to your e-mail.${CODE_FORM}`),
  }));
  await post(gateway, { to: address, text: 'Your code is 111111' });
  const reading = read();
  await vi.waitUntil(() => server.seen.some(({ url }) => url === '/session'), 30_000);
  await post(gateway, { to: address, text: `New sign-in. Not you? ${server.url}/lock/${KEY}` });
  await post(gateway, { to: address, text: `Your code is ${CODE}` });

  expect(await reading).toContain('MARKER');
  expect(server.seen.filter(({ url }) => /code|lock/.test(url)).map(({ body }) => body)).toEqual([`c=${CODE}`]);
  expect(JSON.stringify(await mail())).not.toContain(CODE);
});

test('a link after the password is followed, and no agent sees its key', async () => {
  const { read } = await mailSite((mailing) => ({
    '/session': checking(mailing('Confirm this device: LINK', '<h1>Check your inbox</h1>')),
    '/private': (visit) => run(visit.signedIn ? `<p>MARKER ${KEY}<a href=/logout>Log out</a>` : form(), visit),
  }));
  expect(await read()).toContain('MARKER [redacted]');
  expect(gateway.storedText()).not.toContain(KEY);
});

test('e-mail is chosen among the ways to get a code', async () => {
  const { read } = await mailSite((mailing) => ({
    '/session': checking(
      `<h1>Verify it is you</h1>${form('<button>Text me a code</button>', '/sms')}${form('<button>Email me a code</button>', '/send')}`,
    ),
    '/send': mailing(`Your code is ${CODE}`, CODE_FORM),
  }));
  expect(await read()).toContain('MARKER');
});

const ASK = form(`${EMAIL}<button>Send magic link</button>`);

test.each<[string, Parameters<typeof mailSite>[0]]>([
  ['a link', (mailing) => ({ '/login': ASK, '/session': mailing('Sign in: LINK', '<p>Check your email.') })],
  ['a link in an unknown language', (mailing) => ({ '/login': ASK, '/session': mailing('Ⴂⴀⴋ LINK', '<p>Ⴂⴀⴋ') })],
  ['a code', (mailing) => ({ '/login': ASK, '/session': mailing(`Code: ${CODE}\nOr sign in: LINK`, CODE_FORM) })],
  [
    'a link, under a form that stays',
    (mailing) => ({
      '/login': ASK,
      '/session': mailing('Sign in: LINK', `<p role=alert>A link has been sent.</p>${ASK}`),
    }),
  ],
  [
    'a link to one more button',
    (mailing) => ({
      '/login': ASK,
      '/session': mailing('Sign in: LINK', '<p>Check your email.'),
      '/enter': (visit) =>
        run(visit.request.method === 'POST' ? admit() : form('<button>Sign in</button>', '/enter'), visit),
    }),
  ],
  [
    'a link that is offered beside a password form',
    (mailing) => ({
      '/login': `${form(`${FIELDS}<button>Log in</button>`, '/never')}<a href=/magic>Email me a sign-in link</a>`,
      '/magic': form('<input name="user" type="email" aria-label="Email"><button>Send</button>'),
      '/session': mailing('Sign in: LINK', '<p>Check your email.'),
    }),
  ],
])('a site with no password signs in by %s', async (_, routes) => {
  const { read, server, address } = await mailSite(routes, true);
  expect(await read()).toContain('MARKER');
  const asked = server.seen.filter(({ url }) => /^\/(session|never)/.test(url));
  expect(asked.map(({ body }) => new URLSearchParams(body).get('user'))).toEqual([address]);
});

test('a link outside the boundary is passed over', async () => {
  const { read, server, address, mail } = await mailSite(
    (mailing) => ({
      '/login': ASK,
      '/session': mailing(`Sign in: http://evil.test/enter?key=${KEY}`, '<p>Check your email.'),
    }),
    true,
  );
  const reading = read();
  await vi.waitUntil(async () => (await mail()).length === 1, 30_000);
  await post(gateway, { to: address, text: `Sign in: ${server.url}/enter?key=${KEY}` });
  expect(await reading).toContain('MARKER');
  expect(await mail()).toMatchObject([{ links: [{ url: expect.stringContaining('evil.test') }] }]);
});

test("a site's address and mail are its keeper's alone, and never give away its password", async () => {
  const { id, address, mail, read, server } = await mailSite((mailing) => ({
    '/session': checking(mailing(`Your code is ${CODE}`, CODE_FORM)),
  }));
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id, body: { shared: true } });
  await post(gateway, { to: address, text: `Your password is ${PASSWORD}` });
  expect((await mail())[0]?.text).toBe('Your password is [redacted]');

  const { client } = await gateway.addPerson('admin');
  expect(await client.call('GET /api/v1/sites/{id}/address', { id })).toMatchObject({
    address: null,
    keptByOther: true,
  });
  expect(await codeOf(client.call('GET /api/v1/sites/{id}/mail', { id }))).toBe('forbidden');
  expect(await codeOf(client.call('PUT /api/v1/sites/{id}/address', { id, body: {} }))).toBe('forbidden');
  await client.call('PUT /api/v1/sites/{id}/login', { id, body: { username: USERNAME, password: PASSWORD } });
  expect(await codeOf(read())).toBe('code_needed');
  expect(server.seen.map(({ url }) => url)).not.toContain('/code');
  expect(await findLogin(gateway.parts.db, id)).toMatchObject({ pinnedOrigin: server.url });
});
