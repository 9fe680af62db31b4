import { expect, test } from 'vitest';
import { useGateway, using } from '../../support/fixtures.ts';
import { call, type Move } from '../../support/model.ts';
import { LOGIN, startPortal, WALLS } from '../../support/portal.ts';
import { post, replyTo } from '../mail/post.ts';
import { ended } from '../runner/support.ts';
import { MARKER, startClub } from './club.ts';
import { detail, fill, follow, PASSWORD, reportIf, scriptedPersona } from './script.ts';

const gateway = useGateway();

const CODE_FORM = `<h1>Two-step verification</h1><form method=post><label>Code from your authenticator app
  <input name=otp autocomplete=one-time-code></label><button>Verify</button></form>`;

const signUp = (url: string): Move[] => [
  call('browser_open', { url: `${url}/lounge` }),
  fill({}, 'Join the club'),
  (prompt) => {
    const [Email, name, Phone] = ['email', 'firstName', 'phone'].map((key) => detail(prompt, key)) as [
      string,
      string,
      string,
    ];
    return fill({ Email, 'First name': name, Phone, Password: PASSWORD, Again: PASSWORD }, 'Join');
  },
  call('check_email'),
  follow('Confirm'),
  fill({ Password: PASSWORD }, 'Confirm'),
  reportIf(MARKER),
];

const look = (url: string): Move[] => [call('browser_open', { url: `${url}/lounge` }), reportIf(MARKER)];

test('a persona signs up and confirms its address, and nothing secret or personal is left behind', async () => {
  const club = await using(startClub(gateway));
  const details = { firstName: 'Plantedina', phone: '+1 202-555-0142' };
  const { model, visit } = await scriptedPersona(gateway, { details });
  const { run, goal, address, results } = await visit(club.url, signUp(club.url));

  expect(goal, results.join('\n---\n')).toBe('reached');
  const { password = '', fields, key = '' } = club.accounts.get(address) ?? {};
  expect(password).toMatch(/^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*\W).{16}$/);
  expect(fields).toMatchObject({ firstname: details.firstName, phone: details.phone });
  expect(model.sentText()).toContain('Your password is [redacted].');

  const secrets = [password, encodeURIComponent(password), btoa(password), ...club.sessions.keys()];
  for (const secret of secrets) expect(model.sentText() + JSON.stringify(run)).not.toContain(secret);
  const stored = gateway.storedText();
  for (const planted of [...secrets, key, address.split('@')[0], ...Object.values(details)])
    expect(stored).not.toContain(planted);

  const transcript = await gateway.parts.transcripts.read(run.id, { after: -1, limit: 100 });
  expect(transcript.filter(({ kind }) => kind === 'mail')).toMatchObject([{ subject: 'Confirm your address' }]);
  for (const planted of [...secrets, address, ...Object.values(details)])
    expect(JSON.stringify(transcript)).not.toContain(planted);

  expect(await replyTo(post(gateway, { to: address, text: 'Too late' }))).toBe(550);
  for (const table of ['inboxes', 'mail', 'personaAccounts', 'sessions'] as const)
    expect(await gateway.parts.db.selectFrom(table).select('id').execute()).toEqual([]);

  const again = await visit(club.url, look(club.url));
  expect(again.goal).toBe('blocked');
  expect(again.address).not.toBe(address);
});

test('personas side by side each get their own address, password and mail', async () => {
  const club = await using(startClub(gateway));
  const { model, provider, persona } = await scriptedPersona(gateway);
  const other = await gateway.owner.call('POST /api/v1/personas', { body: { name: 'second', goal: 'Join.' } });
  model.play(signUp(club.url));
  const body = { target: club.url, personas: [persona.id, other.id], model: provider };
  const { runs } = await gateway.owner.call('POST /api/v1/runs', { body });
  for (const run of runs) expect((await ended(gateway.owner, run)).outcome?.goal).toBe('reached');
  expect(new Set([...club.accounts.values()].map(({ password }) => password)).size).toBe(2);
});

test('a persistent persona keeps its session, address and password until it is reset', async () => {
  const club = await using(startClub(gateway));
  const { model, persona, visit } = await scriptedPersona(gateway, { persistent: true });
  const first = await visit(club.url, signUp(club.url));
  expect(first.goal).toBe('reached');
  const password = club.accounts.get(first.address)?.password ?? '';
  expect((await gateway.owner.call('GET /api/v1/personas/{id}', { id: persona.id })).accounts).toEqual([club.host]);

  await post(gateway, { to: first.address, text: `Between visits: ${password}` });
  const second = await visit(club.url, [call('check_email'), ...look(club.url)]);
  expect(second).toMatchObject({ goal: 'reached', address: first.address });
  expect(second.results[0]).toContain('Between visits: [redacted]');

  club.sessions.clear();
  const third = await visit(club.url, [
    call('browser_open', { url: `${club.url}/lounge` }),
    (prompt) => fill({ Email: detail(prompt, 'email'), Password: PASSWORD }, 'Sign in'),
    reportIf(MARKER),
  ]);
  expect(third.goal).toBe('reached');
  expect(third.prompt.system).toContain('You have been to this site before');
  expect(model.sentText() + gateway.storedText()).not.toContain(password);

  await gateway.owner.call('POST /api/v1/personas/{id}/reset', { id: persona.id });
  const fourth = await visit(club.url, look(club.url));
  expect(fourth.goal).toBe('blocked');
  expect(fourth.address).not.toBe(first.address);
});

/** A site with a public front page, whose stored login has a session already. */
async function withStoredLogin({ asksForCode = () => false } = {}) {
  const portal = await using(
    startPortal({
      wall(request, response) {
        if (request.url !== '/') return asksForCode() ? response.end(CODE_FORM) : WALLS.redirect(request, response);
        response.setHeader('set-cookie', `basket=${portal.seen.length}`);
        return response.end('<h1>Welcome, stranger</h1><a href="/orders">Orders</a>');
      },
    }),
  );
  const body = { url: `${portal.url}/home`, login: LOGIN };
  const { id } = await gateway.owner.call('POST /api/v1/sites', { body });
  await gateway.owner.call('POST /api/v1/sites/{id}/check', { id, body: {} });
  return { portal, id };
}

test('a persona with a login starts fresh each time, and is signed in apart when it meets the form', async () => {
  const { portal, id } = await withStoredLogin();
  const { model, visit } = await scriptedPersona(gateway, { persistent: true });
  const front = call('browser_open', { url: `${portal.url}/` });
  const orders = call('browser_open', { url: `${portal.url}/orders` });
  for (const [index, toOrders] of [orders, fill({}, 'Orders')].entries()) {
    const from = portal.seen.length;
    const { goal, results } = await visit(portal.url, [front, toOrders, reportIf('Private text')], [id]);
    expect([goal, portal.state.signIns], results.join('\n')).toEqual(['reached', index + 2]);
    expect(results[0]).toContain('Welcome, stranger');
    const seen = portal.seen.slice(from);
    expect(seen[0]?.headers.cookie).toBeUndefined();
    expect(seen.find(({ method }) => method === 'POST')?.headers.cookie).toContain('basket');
  }
  for (const secret of [LOGIN.password, ...portal.sessions]) expect(model.sentText()).not.toContain(secret);
  const sessions = gateway.parts.db.selectFrom('sessions').select('id').where('siteId', '=', id);
  expect(await sessions.execute()).toEqual([{ id }]);

  portal.state.password = 'changed';
  for (const _time of [1, 2])
    expect((await visit(portal.url, [orders], [id])).run.outcome?.problem?.code).toBe('wrong_password');
  expect(portal.state.rejections).toBe(1);
  expect((await gateway.owner.call('GET /api/v1/sites/{id}', { id })).status).toBe('active');
});

test("where signing in takes a person, a persona goes on in the site's session", async () => {
  let asks = false;
  const { portal, id } = await withStoredLogin({ asksForCode: () => asks && portal.state.signIns > 1 });
  const { visit } = await scriptedPersona(gateway);
  asks = true;
  portal.sessions.add = () => portal.sessions;
  const script = [call('authenticated_fetch', { url: `${portal.url}/orders` }), reportIf('Private text')];
  expect((await visit(portal.url, script, [id])).goal).toBe('reached');
  expect((await gateway.owner.call('GET /api/v1/sites/{id}', { id })).status).toBe('active');
});
