import { text as textOf } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { useGateway, using } from '../../support/fixtures.ts';
import { LOGIN, sessionOf, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();
const SEED = 'JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP';
const FRESH = 'f7c1d0a9b35e48d2a6c4e19b07d3';

const escapeHtml = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const formsOf = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64').replace(/.?=+$/, ''),
  Buffer.from(secret).toString('hex'),
];

function echo(secret: string) {
  const split = `${escapeHtml(secret.slice(0, 5))}<b>${escapeHtml(secret.slice(5, 9))}</b>${escapeHtml(secret.slice(9))}`;
  const shown = [...formsOf(secret).map(escapeHtml), split].map((form) => `<p>Echo ${form} end</p>`).join('');
  return `${shown}<a href="/x?p=${encodeURIComponent(secret)}">link</a><input value="${escapeHtml(secret)}" aria-label="Field">`;
}

test('no secret appears in any result, error, listing, audit row, log or file, through either engine', async () => {
  const portal = await using(
    startPortal({
      pages: {
        '/echo': (request, response) =>
          response
            .setHeader('set-cookie', `fresh=${FRESH}; Path=/`)
            .end(signedInPage([LOGIN.password, SEED, sessionOf(request), FRESH].map(echo).join(''))),
        '/json': (request, response) =>
          response
            .setHeader('content-type', 'application/json')
            .end(JSON.stringify({ ...request.headers, note: LOGIN.password })),
        '/leak': (request, response) =>
          response.writeHead(302, { location: `https://${sessionOf(request)}.test/` }).end(),
        '/hop': (request, response) => response.writeHead(302, { location: `/a?s=${sessionOf(request)}` }).end(),
      },
    }),
  );
  const { site, agent, tool } = await gateway.connect(
    { url: portal.url, login: { ...LOGIN, totpSecret: SEED } },
    { access: 'act' },
  );
  const outputs: unknown[] = [];
  for (const name of ['browser_open', 'authenticated_fetch']) {
    for (const path of ['/echo', '/json', '/leak', '/hop']) {
      outputs.push(await tool(name, { url: portal.url + path }).catch((error) => error.message));
    }
  }
  expect(JSON.stringify(outputs).match(/Echo \W*redacted\W* end/g)).toHaveLength(2 * 4 * 6);

  const [session = ''] = portal.sessions;
  for (const name of ['browser_open', 'authenticated_fetch']) {
    expect((await tool(name, { url: `${portal.url}/echo`, find: session.slice(0, 8) })).text).toMatch(/^0 matches/);
  }
  const file = await gateway.owner.call('POST /api/v1/files', { body: { url: `${portal.url}/json` } });
  outputs.push(
    await textOf(file.body),
    await tool('authenticated_fetch', { url: `${portal.url}/a?guess=${encodeURIComponent(LOGIN.password)}` }),
    await tool('list_sites'),
    await agent.client.call('GET /api/v1/tools'),
    await gateway.owner.call('GET /api/v1/sites/{id}', { id: site.id }),
    await gateway.owner.call('GET /api/v1/audit'),
  );
  const everything = `${JSON.stringify(outputs)}${JSON.stringify(outputs).replaceAll('\\', '')}${gateway.storedText()}`;
  for (const form of [LOGIN.password, 's3cret', SEED, session, FRESH].flatMap(formsOf))
    expect(everything).not.toContain(form);
});

test('a short password does not corrupt the text around it', async () => {
  const portal = await using(
    startPortal({
      pages: { '/a': (_, response) => response.end(signedInPage('<p>Ask the admin about lang=en.</p>')) },
    }),
  );
  portal.state.password = 'admin';
  const { read } = await gateway.connect({ url: portal.url, login: { username: 'admin', password: 'admin' } });
  expect(await read(`${portal.url}/a`)).toContain('Ask the admin about lang=en.');
});
