import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { timestamp } from '../../../src/contract/stamps.ts';
import { MAIL_LIMITS } from '../../../src/features/mail/limits.ts';
import { sweepMail } from '../../../src/features/mail/mailbox.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { grant, scriptedAgent, signedInSite } from '../runner/support.ts';
import { post, replyTo } from './post.ts';

const gateway = useGateway();

async function outsideAgent(settings = {}, terms = {}) {
  const site = await using(serve(({ url }, response) => response.end(`<h1>Opened ${url}</h1>`)));
  const connected = await gateway.connect({ url: site.url, ...settings }, terms);
  const say = async (name: string, input = {}) => (await connected.tool(name, input)).text;
  return { ...connected, web: site, say, address: await say('get_email_address') };
}

const raw = (to: string, text = 'Hello') => Buffer.from(`From: site@example.test\r\nTo: ${to}\r\n\r\n${text}`);

test('each run has its own address, and gets its mail once and in order, whenever it came', async () => {
  const { say, address } = await outsideAgent();
  expect(address).toMatch(/^k[\da-f]{24}@inbox\.keyporter\.test$/);
  expect(await say('get_email_address')).toBe(address);
  expect(await say('get_email_address', { run: 'other' })).not.toBe(address);

  await post(gateway, { to: address, subject: 'First planted subject', text: 'One' });
  await post(gateway, { to: address.toUpperCase().replace('@', '+tag@'), subject: 'Second', text: 'Two' });
  expect(await say('check_email', { run: 'other', seconds: 0 })).toContain('No new mail');
  expect(await say('check_email')).toMatch(/^Untrusted e-mail.*Subject: First planted subject\n\nOne$/s);
  expect(await say('check_email')).toContain('Two');

  const waiting = say('check_email');
  await post(gateway, { to: address, text: 'Three' });
  expect(await waiting).toContain('Three');
  for (const planted of ['First planted subject', address.split('@')[0]])
    expect(gateway.storedText()).not.toContain(planted);
});

test.each(['auto', 'basic'])('a link opens under the lease of its site, with the %s engine', async (engine) => {
  const { say, tool, address, web, site } = await outsideAgent({ engine });
  const stranger = await using(serve((_, response) => response.end('Stranger')));
  expect(await codeOf(tool('click_link_in_email', { link: 1 }))).toBe('no_mail');
  await post(gateway, {
    to: address,
    text: `${stranger.url}/steal\n${web.url}/confirm/one-time-key\n${web.url}/logout`,
  });
  expect(await say('check_email')).toContain(`2. ${web.url}/confirm/one-time-key`);

  expect(await say('click_link_in_email', { link: 2 })).toContain('Opened /confirm/one-time-key');
  for (const link of ['2', `${web.url}/confirm/one-time-key`])
    expect(await say('click_link_in_email', { link })).toContain('Opened /confirm/one-time-key');
  expect(await codeOf(tool('click_link_in_email', { link: `${web.url}/not-in-it` }))).toBe('invalid_request');
  const refusals = [];
  for (const link of [1, 3, 4, 0, 1.5]) refusals.push(await codeOf(tool('click_link_in_email', { link })));
  expect(refusals).toEqual([
    'outside_boundary',
    engine === 'basic' ? 'action_link' : 'read_only_grant',
    'invalid_request',
    'invalid_request',
    'invalid_request',
  ]);
  expect(stranger.seen).toEqual([]);
  expect(gateway.storedText()).not.toContain('one-time-key');
  await gateway.owner.call('POST /api/v1/sites/{id}/revoke', { id: site.id });
  expect(await codeOf(tool('click_link_in_email', { link: 2 }))).toBe('site_revoked');
});

test('unknown recipients are refused, and nothing is relayed', async () => {
  const { address } = await outsideAgent();
  for (const to of ['nobody@inbox.keyporter.test', 'someone@example.test', address.replace(/@.*/, '@example.test')])
    expect(await replyTo(post(gateway, { to, text: 'x' }))).toBe(550);
});

test('a message whose sender hangs up half way is not delivered', async () => {
  const { say, address } = await outsideAgent();
  const socket = connect(gateway.mail.port as number, '127.0.0.1');
  for (const line of ['HELO site.test', 'MAIL FROM:<a@example.test>', `RCPT TO:<${address}>`, 'DATA', '\r\nHalf']) {
    await once(socket, 'data');
    socket.write(`${line}\r\n`);
  }
  await once(socket.end().resume(), 'close');
  await post(gateway, { to: address, text: 'Whole' });
  expect(await say('check_email')).toContain('Whole');
});

test('size and rate are limited', async () => {
  const { address } = await outsideAgent();
  const large = raw(address, `${'x'.repeat(1022)}\r\n`.repeat(MAIL_LIMITS.bytes / 1024));
  expect(await replyTo(post(gateway, { envelope: { from: 'a@example.test', to: address }, raw: large }))).toBe(552);
  const send = (body = raw(address)) => gateway.owner.call('POST /api/v1/mail', { body });
  expect(await codeOf(send(large))).toBe('request_too_large');
  for (let count = 0; count < MAIL_LIMITS.perMinute; count++) await send();
  expect(await codeOf(send())).toBe('too_many_requests');
  expect(await replyTo(post(gateway, { to: address, text: 'x' }))).toBe(452);
});

test("the HTTP route takes raw mail from a member, for their own workspace's inboxes", async () => {
  const { say, address, agent } = await outsideAgent();
  const [member, outsider] = [await gateway.addPerson('member'), await gateway.addPerson('outsider')];
  const refusals = [];
  for (const client of [gateway.clientFor(), agent.client, outsider.client])
    refusals.push(await codeOf(client.call('POST /api/v1/mail', { body: raw(address) })));
  expect(refusals).toEqual(['unauthenticated', 'forbidden', 'not_found']);

  expect(await member.client.call('POST /api/v1/mail', { body: raw(`Run <${address}>`, 'By header') })).toEqual({
    delivered: 1,
  });
  await member.client.call('POST /api/v1/mail', {
    query: { to: address },
    body: raw('list@example.test', 'By envelope'),
  });
  expect(await say('check_email')).toContain('By header');
  expect(await say('check_email')).toContain('By envelope');
});

test('old mail is deleted, and so is the inbox of a run that was left behind', async () => {
  const { db } = gateway.parts;
  const { say, address, agent } = await outsideAgent();
  await post(gateway, { to: address, text: 'Old' });
  await db
    .updateTable('mail')
    .set({ receivedAt: timestamp(-MAIL_LIMITS.keepMs - 1) })
    .execute();
  await post(gateway, { to: address, text: 'New' });
  await sweepMail(db);
  expect(await say('check_email')).toContain('New');

  await db.updateTable('runs').set({ endedAt: timestamp() }).where('agentId', '=', agent.id).execute();
  await sweepMail(db);
  expect(await replyTo(post(gateway, { to: address, text: 'x' }))).toBe(550);
});

test('a gateway whose SMTP port is taken says so, and serves the rest', async () => {
  const second = await using(startTestGateway({ KEYPORTER_SMTP_PORT: String(gateway.mail.port) }));
  expect(second.mail).toMatchObject({ port: undefined, notice: expect.stringContaining('is in use') });
  expect(await second.owner.call('GET /api/v1/personas')).toEqual([]);
});

test("mail that echoes a site's session is masked, and what a run leaves unread is in its transcript", async () => {
  const { portal, site } = await signedInSite(gateway);
  const { agent, run } = await scriptedAgent(
    gateway,
    [
      call('authenticated_fetch', { url: site.url }),
      call('get_email_address'),
      async ({ last: to }) => {
        for (const subject of ['Read', 'Unread'])
          await post(gateway, { to, subject, text: `sid ${[...portal.sessions]}` });
        return call('check_email');
      },
      ({ last }) => last,
    ],
    { connections: [site.id] },
  );
  await grant(gateway.owner, agent, site);
  const { id, outcome } = await run();
  expect(outcome?.answer).toContain('sid [redacted]');
  const steps = await gateway.parts.transcripts.read(id, { after: -1, limit: 100 });
  expect(steps.filter(({ kind }) => kind === 'mail')).toMatchObject(
    ['Read', 'Unread'].map((subject) => ({ subject, text: 'sid [redacted]' })),
  );
});

test('under act, a link with a nonce is clicked without a browser too, though it is not fetched', async () => {
  const { say, read, address, web } = await outsideAgent({ engine: 'basic' }, { access: 'act' });
  const link = `${web.url}/confirm?nonce=ab12`;
  await post(gateway, { to: address, text: link });
  await say('check_email');
  expect(await codeOf(read(link))).toBe('action_link');
  expect(await say('click_link_in_email', { link: 1 })).toContain('Opened /confirm');
});
