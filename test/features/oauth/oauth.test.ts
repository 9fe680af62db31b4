import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import tls from 'node:tls';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { tokenStands } from '../../../src/core/identity/tokens.ts';
import { parseClientMetadata } from '../../../src/features/oauth/client-metadata.ts';
import { addOAuthClient, MOST_WAITING_CLIENTS } from '../../../src/features/oauth/clients.ts';
import { isRegisteredUri } from '../../../src/features/oauth/redirect-uri.ts';
import { authorityFile, secureSite } from '../../engines/chromium/https.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { HOUR, later } from '../members/people.ts';
import { consent, post, REDIRECT, register, requestOf, VERIFIER } from './oauth.ts';

const gateway = useGateway();
/** Behind a proxy, which says where each request comes from. */
const proxied = useGateway({ KEYPORTER_PUBLIC_URL: 'https://keyporter.test' });
const works = (token?: string, at = gateway) => codeOf(at.clientFor(token).tool('list_sites'));
const from = (address: string) => ({ 'x-forwarded-for': address });

/** A client that a member has just allowed, holding its code. */
async function allowed(metadata = {}, at = gateway) {
  const [client, person] = [await register(at, metadata), await at.addPerson('member')];
  const agent = await at.addAgent(person.client);
  const resource = `${at.parts.publicUrl().origin}/mcp`;
  const answer = await consent(person.client, requestOf(at, client.client_id, { resource }), agent.id);
  const send = (path: string, form: object, headers = {}) =>
    post(at, path, new URLSearchParams({ client_id: String(client.client_id), ...form }), headers);
  const exchange = { grant_type: 'authorization_code', code: answer.searchParams.get('code'), code_verifier: VERIFIER };
  return {
    client,
    person,
    answer,
    send,
    redeem: (more = {}, headers = {}) => send('token', { ...exchange, redirect_uri: REDIRECT, ...more }, headers),
    refresh: (refresh_token?: string, more = {}, headers = {}) =>
      send('token', { grant_type: 'refresh_token', refresh_token, ...more }, headers),
  };
}

describe('authorization', () => {
  test('answers with the state and the issuer, and a refusal with no code', async () => {
    const { answer, client, person } = await allowed();
    const common = { state: 'a b&c', iss: gateway.url };
    expect(Object.fromEntries(answer.searchParams)).toEqual({ ...common, code: expect.any(String) });
    const refusal = await consent(person.client, requestOf(gateway, client.client_id), null);
    expect(Object.fromEntries(refusal.searchParams)).toEqual({ ...common, error: 'access_denied' });
  });

  test.each([
    [{ redirect_uri: `${REDIRECT}/more` }, ''],
    [{ code_challenge_method: 'plain' }, ''],
    [{ code_challenge: '' }, ''],
    [{ response_type: 'token' }, ''],
    [{ resource: 'https://other.example.com/mcp' }, ''],
    [{ client_id: 'client_unknown' }, ''],
    [{}, '&redirect_uri=https://other.example.com/'],
  ])('refuses %j%s without redirecting', async (more, added) => {
    const request = requestOf(gateway, (await register(gateway)).client_id, more) + added;
    expect(await codeOf(consent(gateway.owner, request, null))).toBe('invalid_request');
  });

  test.each([
    ['http://127.0.0.1:3000/cb', 'http://127.0.0.1:51234/cb', true],
    ['http://localhost/cb', 'http://localhost:8/cb', true],
    ['http://[::1]/cb', 'http://[::1]:8/cb', true],
    ['http://localhost/cb', 'http://localhost:8/other', false],
    ['http://localhost/cb', 'http://127.0.0.1/cb', false],
    ['http://localhost/cb', 'http://localhost:80@other.example.com/cb', false],
    ['https://a.example.com/cb', 'https://a.example.com:444/cb', false],
    ['https://a.example.com/cb', 'https://a.example.com/x/../cb', false],
    ['javascript:alert(1)', 'javascript:alert(1)', false],
  ])('registered %s, asked %s: %s', (registered, asked, expected) => {
    expect(isRegisteredUri([registered], asked)).toBe(expected);
  });
});

describe('codes', () => {
  test('are bound to the verifier, the client, the redirect URI and this gateway', async () => {
    const { redeem, answer } = await allowed();
    expect(await works(answer.searchParams.get('code') ?? '')).toBe('unauthenticated');
    const other = (await register(gateway)).client_id;
    for (const wrong of [{ code_verifier: 'w'.repeat(43) }, { client_id: other }, { redirect_uri: `${REDIRECT}2` }]) {
      expect(await redeem(wrong)).toMatchObject({ status: 400, error: 'invalid_grant' });
    }
    expect((await redeem({ resource: 'https://other.example.com/mcp' })).error).toBe('invalid_target');
    const tokens = await redeem();
    expect(await works(tokens.access_token)).toBe('not refused');
    expect(await works(tokens.refresh_token)).toBe('unauthenticated');
    expect(await codeOf(gateway.clientFor(tokens.access_token).call('GET /api/v1/sites'))).toBe('forbidden');
    const secrets = [tokens.access_token, ...String(tokens.refresh_token).split('.'), answer.searchParams.get('code')];
    expect(secrets.filter((secret) => gateway.storedText().includes(String(secret)))).toEqual([]);
  });

  test('end what they gave when they are used again, and expire', async () => {
    const [{ redeem }, slow] = [await allowed(), await allowed()];
    const tokens = await redeem();
    expect((await redeem()).error).toBe('invalid_grant');
    expect(await works(tokens.access_token)).toBe('unauthenticated');
    later(HOUR / 10);
    expect((await slow.redeem()).error).toBe('invalid_grant');
  });

  test('need the secret of a client that was given one', async () => {
    const { redeem, refresh, client } = await allowed({ token_endpoint_auth_method: 'client_secret_basic' });
    expect(await redeem()).toMatchObject({ status: 401, error: 'invalid_client' });
    const tokens = await redeem({}, { authorization: `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}` });
    expect((await refresh(tokens.refresh_token, { client_secret: client.client_secret })).status).toBe(200);
  });
});

describe('refresh tokens', () => {
  test('replace an expired access token within the same run', async () => {
    const { redeem, refresh, person } = await allowed();
    const first = await redeem();
    await works(first.access_token);
    const second = await refresh(first.refresh_token);
    expect([await works(first.access_token), await works(second.access_token)]).toEqual([
      'unauthenticated',
      'not refused',
    ]);
    const runs = await gateway.parts.db
      .selectFrom('runs')
      .select('tokenId')
      .where('memberId', '=', person.id)
      .execute();
    expect(runs).toHaveLength(1);
    later(HOUR + 1000);
    expect(await works(second.access_token)).toBe('unauthenticated');
    expect(await tokenStands(gateway.parts.db, runs[0]?.tokenId ?? '')).toBe(true);
    const third = await refresh(second.refresh_token);
    expect(await works(third.access_token)).toBe('not refused');
    later(721 * HOUR);
    expect((await refresh(third.refresh_token)).error).toBe('invalid_grant');
  });

  test('give calls that refresh at once the same answer, from anywhere, for a moment', async () => {
    const { redeem, refresh } = await allowed({}, proxied);
    const first = await redeem();
    later(HOUR + 1000);
    const at = (address: string, token: string) => refresh(token, {}, from(address));
    const [one, other] = await Promise.all([
      at('192.0.2.1', first.refresh_token),
      at('192.0.2.2', first.refresh_token),
    ]);
    for (const { access_token, refresh_token } of [other, await at('192.0.2.3', one.refresh_token)])
      expect(one).toMatchObject({ access_token, refresh_token });
    expect(await works(one.access_token, proxied)).toBe('not refused');
    later(11_000);
    expect((await at('192.0.2.3', first.refresh_token)).error).toBe('invalid_grant');
    expect(await works(one.access_token, proxied)).toBe('unauthenticated');
  });

  test('let a window that slept through several refreshes catch up, without ending the other', async () => {
    const { redeem, refresh, person } = await allowed();
    const asleep = await redeem();
    let awake = asleep;
    for (let count = 0; count < 3; count++) {
      later(HOUR + 1000);
      awake = await refresh(awake.refresh_token);
    }
    later(HOUR / 2);
    const woken = await refresh(asleep.refresh_token);
    expect(woken).toEqual({ ...awake, expires_in: expect.closeTo(1800, -2) });
    expect((await person.client.call('GET /api/v1/audit'))[0]).toMatchObject({ action: 'oauth.share' });
    later(HOUR);
    const [renewed, shared] = [await refresh(asleep.refresh_token), await refresh(awake.refresh_token)];
    expect(shared.access_token).toBe(renewed.access_token);
    expect(await works(shared.access_token)).toBe('not refused');
  });

  test.each([
    ['2001:db8:1:1::a', '2001:db8:1:1::b', undefined],
    ['2001:db8:1:1::a', '2001:db8:1:2::a', 'invalid_grant'],
    ['192.0.2.1', '::ffff:192.0.2.1', undefined],
    ['192.0.2.1', '192.0.2.2', 'invalid_grant'],
    ['192.0.2.1:50001', '192.0.2.1:50002', undefined],
    ['[2001:db8:1:1::a]:50001', '[2001:db8:1:2::a]:50001', 'invalid_grant'],
    // A proxy that does not say, or names only another proxy.
    ['', '', 'invalid_grant'],
    ['127.0.0.1', '127.0.0.1', 'invalid_grant'],
    ['192.0.2.1, 10.0.0.1', '192.0.2.1, 10.0.0.1', undefined],
    ['192.0.2.1, 10.0.0.1', '192.0.2.2, 10.0.0.1', 'invalid_grant'],
    ['192.0.2.1, 10.0.0.1', '192.0.2.1, 192.0.2.2, 10.0.0.1', 'invalid_grant'],
  ])('that were replaced at %s and come back from %s give the error %s', async (first, second, error) => {
    const { redeem, refresh, person } = await allowed({}, proxied);
    // The token was issued to the second, which does not make it right there: the first may be the thief.
    const old = await redeem({}, from(second));
    const current = await refresh(old.refresh_token, {}, from(first));
    expect((await refresh(old.refresh_token, {}, from(second))).error).toBe(error);
    expect(await works(current.access_token, proxied)).toBe(error ? 'unauthenticated' : 'not refused');
    const [latest] = (await person.client.call('GET /api/v1/audit')).filter(({ action }) => /^oauth/.test(action));
    expect(latest.action).toBe(error ? 'oauth.reuse' : 'oauth.share');
  });

  test('are not shared at a private address that another member has come from', async () => {
    const [one, other, here] = [await allowed({}, proxied), await allowed({}, proxied), from('172.17.0.1')];
    const old = await one.redeem({}, here);
    await one.refresh(old.refresh_token, {}, here);
    expect((await one.refresh(old.refresh_token, {}, here)).error).toBeUndefined();
    await other.redeem({}, here);
    expect((await one.refresh(old.refresh_token, {}, here)).error).toBe('invalid_grant');
  });

  test('end everything when one comes that is not among the latest', async () => {
    const { redeem, refresh } = await allowed();
    const current = await refresh((await redeem()).refresh_token);
    expect((await refresh(`${current.refresh_token}x`)).error).toBe('invalid_grant');
    expect(await works(current.access_token)).toBe('unauthenticated');
    expect((await refresh(current.refresh_token)).error).toBe('invalid_grant');
  });

  test.each(['access_token', 'refresh_token', 'the member', 'their removal'])('are revoked by %s', async (way) => {
    const { redeem, refresh, send, person } = await allowed();
    const tokens = await redeem();
    const id = (await person.client.call('GET /api/v1/tokens')).find(({ kind }) => kind === 'oauth')?.id ?? '';
    if (way === 'the member') await person.client.call('DELETE /api/v1/tokens/{id}', { id });
    else if (way === 'their removal') await gateway.owner.call('DELETE /api/v1/members/{id}', { id: person.id });
    else expect((await send('revoke', { token: tokens[way] })).status).toBe(200);
    expect(await works(tokens.access_token)).toBe('unauthenticated');
    expect((await refresh(tokens.refresh_token)).error).toBe('invalid_grant');
  });
});

describe('registration', () => {
  test('keeps only safe redirect URIs and a plain name', async () => {
    const unsafe = ['javascript:alert(1)', 'http://client.example.com/', `${REDIRECT}#x`, 'https://a:b@example.com/'];
    expect((await register(gateway, { redirect_uris: unsafe })).error).toBe('invalid_redirect_uri');
    expect((await post(gateway, 'register', '{')).error).toBe('invalid_client_metadata');
    const client = await register(gateway, { redirect_uris: [...unsafe, REDIRECT], client_name: 'A\u202Eb' });
    expect(client).toMatchObject({ status: 201, redirect_uris: [REDIRECT], client_name: 'Ab' });
  });

  test('is bounded in number and rate, and never pushes out a client that was allowed', async () => {
    const { redeem } = await allowed();
    const { db } = gateway.parts;
    for (let count = 0; count < MOST_WAITING_CLIENTS + 5; count++)
      await addOAuthClient(db, 'Flood', [REDIRECT], undefined);
    const waiting = await db.selectFrom('oauthClients').select('id').where('allowedAt', 'is', null).execute();
    expect(waiting).toHaveLength(MOST_WAITING_CLIENTS);
    expect((await redeem()).status).toBe(200);
    const fresh = await using(startTestGateway());
    const replies = await Promise.all(Array.from({ length: 101 }, () => register(fresh)));
    expect(replies.filter(({ status }) => status === 429)).toHaveLength(1);
  });

  test('any metadata gives nothing, or only URIs that are HTTPS or loopback', () => {
    const uri = fc.oneof(
      fc.webUrl({ withFragments: true }),
      fc.string(),
      fc.string().map((rest) => `http://localhost${rest}`),
    );
    const metadata = fc.oneof(fc.jsonValue(), fc.record({ client_name: fc.jsonValue(), redirect_uris: fc.array(uri) }));
    const property = fc.property(metadata, (value) => {
      for (const kept of parseClientMetadata(Buffer.from(JSON.stringify(value)))?.redirect_uris ?? []) {
        expect(new URL(kept).origin).toMatch(/^https:|^http:\/\/localhost(:\d+)?$/);
      }
    });
    fc.assert(property);
  });
});

describe('client ID metadata documents', () => {
  /** A document on a host that resolves to `address`. Every connection really goes to this test's own server. */
  async function published(address: string, change = {}, path = '/client.json') {
    const id = `https://b.test${path}`;
    const document = JSON.stringify({ client_id: id, client_name: 'Published', redirect_uris: [REDIRECT], ...change });
    const host = await secureSite({
      '/client.json': document,
      '/moved': (response) => response.writeHead(302, { location: '/client.json' }).end(document),
    });
    const startTls = tls.connect;
    const trusting = (options: tls.ConnectionOptions) => startTls({ ...options, ca: readFileSync(authorityFile) });
    const spy = vi.spyOn(tls, 'connect').mockImplementation(trusting as typeof startTls);
    onTestFinished(() => spy.mockRestore());
    async function toOwnServer() {
      const socket = connect(host.port, '127.0.0.1');
      await once(socket, 'connect');
      return socket;
    }
    const own = await using(startTestGateway({}, { resolve: async () => [address], connect: toOwnServer }));
    const request = requestOf(own, id);
    return { id, own, host, request, read: () => own.owner.call('GET /api/v1/consent', { query: { request } }) };
  }
  const PUBLIC = '93.184.216.34';

  test('stand in for registration', async () => {
    const { id, own, request, read } = await published(PUBLIC);
    expect(await read()).toMatchObject({ clientName: 'Published', publishedBy: 'b.test' });
    const code = (await consent(own.owner, request, (await own.addAgent()).id)).searchParams.get('code') ?? '';
    const form = { grant_type: 'authorization_code', client_id: id, code, code_verifier: VERIFIER };
    expect((await post(own, 'token', new URLSearchParams(form))).status).toBe(200);
  });

  test('are never fetched from a private host, even one that sites may use', async () => {
    const { host, read } = await published('127.0.0.1');
    expect(await codeOf(read())).toBe('invalid_request');
    expect(host.seen).toEqual([]);
  });

  test.each([
    ["another client's id", { client_id: 'https://other.example.com/client.json' }, undefined],
    ['other redirect URIs', { redirect_uris: ['https://other.example.com/'] }, undefined],
    ['a key that is not checked here', { token_endpoint_auth_method: 'private_key_jwt' }, undefined],
    ['too many bytes', { padding: 'x'.repeat(70_000) }, undefined],
    ['a redirect', {}, '/moved'],
  ])('are refused with %s', async (_, change, path) => {
    const { host, read } = await published(PUBLIC, change, path);
    expect(await codeOf(read())).toBe('invalid_request');
    expect(host.seen).toHaveLength(1);
  });
});
