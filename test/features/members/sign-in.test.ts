import { describe, expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { HOUR, later, linkFor, newcomer, PASSWORD, secretOf, signIn, useLink } from './people.ts';

const gateway = useGateway();
const firstVisit = async () => ({ url: await gateway.consoleLink() });

describe('the link that serve prints', () => {
  test('signs the owner in once, however many come at once, and is not stored', async () => {
    const link = await firstVisit();
    expect(link.url).toMatch(new RegExp(`^${gateway.url}/sign-in#kp_[\\w-]{43}$`));
    const results = await Promise.allSettled([1, 2, 3].map(() => useLink(gateway, link)));
    const winners = results.filter((result) => result.status === 'fulfilled');
    expect(winners).toHaveLength(1);
    expect((await winners[0]?.value.call('GET /api/v1/me'))?.member.owner).toBe(true);
    expect(await codeOf(useLink(gateway, link))).toBe('link_expired');
    expect(gateway.storedText()).not.toContain(secretOf(link));
  });

  test('is no token itself, is replaced by the next one, and expires', async () => {
    const [first, second] = [await firstVisit(), await firstVisit()];
    expect(await codeOf(gateway.clientFor(secretOf(second)).call('GET /api/v1/me'))).toBe('unauthenticated');
    expect(await codeOf(useLink(gateway, first))).toBe('link_expired');
    later(HOUR + 1000);
    expect(await codeOf(useLink(gateway, second))).toBe('link_expired');
  });

  test('gives a token that ends on sign-out, or after 30 days', async () => {
    const [one, other] = [await useLink(gateway, await firstVisit()), await useLink(gateway, await firstVisit())];
    await one.call('POST /api/v1/sign-out');
    expect(await codeOf(one.call('GET /api/v1/me'))).toBe('unauthenticated');
    expect(await codeOf(other.call('GET /api/v1/me'))).toBe('not refused');
    later(721 * HOUR);
    expect(await codeOf(other.call('GET /api/v1/me'))).toBe('unauthenticated');
  });
});

describe('passwords', () => {
  test('the owner may set an address and password, and sign in from elsewhere', async () => {
    const change = (body: object) => gateway.owner.call('PATCH /api/v1/account', { body });
    expect(await codeOf(change({ password: PASSWORD }))).toBe('invalid_request');
    expect(await codeOf(change({ email: 'owner@example.com', password: 'short' }))).toBe('invalid_request');
    expect(await change({ email: ' Owner@Example.com', password: PASSWORD })).toMatchObject({ hasPassword: true });
    const elsewhere = await signIn(gateway, 'OWNER@example.com');
    expect((await elsewhere.call('GET /api/v1/me')).member.owner).toBe(true);
    expect(gateway.storedText()).not.toContain(PASSWORD);
  });

  test('a wrong password and an unknown address get the same answer', async () => {
    const { email } = await newcomer(gateway);
    const refusal = (address: string) =>
      signIn(gateway, address, 'a wrong password').catch((error) => error.toProblem());
    expect(await refusal(email)).toMatchObject({ code: 'wrong_credentials' });
    expect(await refusal('nobody@example.com')).toEqual(await refusal(email));
  });

  test('a change takes the current one, and ends other browsers and links', async () => {
    const { client, email, id } = await newcomer(gateway);
    const [other, link] = [await signIn(gateway, email), await linkFor(client, id)];
    const change = (body: object) => codeOf(client.call('PATCH /api/v1/account', { body }));
    expect(await change({ password: 'another long password' })).toBe('wrong_credentials');
    expect(await change({ email: 'moved@example.com' })).toBe('wrong_credentials');
    expect(await codeOf(linkFor(client, id, { reset: true }))).toBe('forbidden');
    expect(await change({ password: 'another long password', currentPassword: PASSWORD })).toBe('not refused');
    expect(await codeOf(other.call('GET /api/v1/me'))).toBe('unauthenticated');
    expect(await codeOf(useLink(gateway, link))).toBe('link_expired');
    expect(await codeOf(client.call('GET /api/v1/me'))).toBe('not refused');
    expect(await codeOf(signIn(gateway, email))).toBe('wrong_credentials');
  });
});

describe('API keys', () => {
  test('are listed without their secret, expire, and can be ended', async () => {
    const { client } = await gateway.addPerson('member');
    const key = await client.call('POST /api/v1/tokens', { body: { name: 'Nightly' } });
    const lasting = await client.call('POST /api/v1/tokens', { body: { name: 'Lasting', expiresAt: null } });
    const agent = await gateway.addAgent(client);
    const works = (token: string) => codeOf(gateway.clientFor(token).call('GET /api/v1/sites'));
    expect(await works(key.token)).toBe('not refused');
    const listed = await client.call('GET /api/v1/tokens');
    expect(listed.find(({ id }) => id === key.id)).toMatchObject({ kind: 'key', usedAt: expect.any(String) });
    expect(listed.find(({ kind }) => kind === 'agent')?.agent?.id).toBe(agent.id);
    expect(JSON.stringify(listed) + gateway.storedText()).not.toContain(key.token);
    later(91 * 24 * HOUR);
    expect([await works(key.token), await works(lasting.token)]).toEqual(['unauthenticated', 'not refused']);
    await client.call('DELETE /api/v1/tokens/{id}', { id: lasting.id });
    expect(await works(lasting.token)).toBe('unauthenticated');
  });
});

describe('rate limits', () => {
  /** A gateway behind a proxy, so that each caller can have an address of its own. */
  async function behindProxy() {
    const proxied = await using(startTestGateway({ KEYPORTER_PUBLIC_URL: 'https://keyporter.test' }));
    const from = (address: string, path: string, body?: object, token = '') =>
      fetch(`${proxied.url}/api/v1/${path}`, {
        method: body ? 'POST' : 'GET',
        body: JSON.stringify(body),
        headers: { 'x-forwarded-for': `${Math.random()}, ${address}`, authorization: `Bearer ${token}` },
      }).then(({ status }) => status);
    return { proxied, from };
  }
  const times = (count: number, call: (index: number) => Promise<number>) =>
    Promise.all(Array.from({ length: count }, (_, index) => call(index)));
  const tally = (statuses: number[], wanted: number) => statuses.filter((status) => status === wanted).length;

  test('stop guesses at a password, even all at once, but not its owner elsewhere', async () => {
    const { proxied, from } = await behindProxy();
    const { email, client } = await newcomer(proxied);
    const guess = (index: number) => from(`2001:db8::${index + 1}`, 'sign-in', { email, password: `guess ${index}` });
    const statuses = await times(14, guess);
    expect([tally(statuses, 401), tally(statuses, 429)]).toEqual([10, 4]);
    expect(await from('2001:db8::99', 'sign-in', { email, password: PASSWORD })).toBe(429);
    expect(await from('198.51.100.1', 'sign-in', { email, password: PASSWORD })).toBe(200);
    expect(await codeOf(client.call('GET /api/v1/me'))).toBe('not refused');
    later(HOUR / 4 + 1000);
    expect(await from('2001:db8::99', 'sign-in', { email, password: PASSWORD })).toBe(200);
  });

  test('refuse made-up tokens and links, and never good ones from the same address', async () => {
    const { proxied, from } = await behindProxy();
    const address = '198.51.100.7';
    expect(tally(await times(103, (index) => from(address, 'me', undefined, `kp_${index}`)), 429)).toBe(3);
    expect(await from(address, 'me', undefined, proxied.ownerToken.reveal())).toBe(200);
    expect(await from(address, 'me')).toBe(401);
    expect(tally(await times(22, (index) => from(address, 'links/use', { secret: `kp_${index}` })), 429)).toBe(2);
    expect(await from(address, 'links/use', { secret: secretOf({ url: await proxied.consoleLink() }) })).toBe(200);
  });

  test('do not believe X-Forwarded-For without a proxy', async () => {
    const direct = await using(startTestGateway());
    const statuses = await times(21, async (index) => {
      const headers = { 'x-forwarded-for': `198.51.100.${index}` };
      return (await fetch(`${direct.url}/api/v1/links/read`, { method: 'POST', headers, body: '{"secret":"x"}' }))
        .status;
    });
    expect(tally(statuses, 429)).toBe(1);
  });
});
