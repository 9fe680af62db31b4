import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import type { Answer } from '../../../src/contract/api/requests.ts';
import { useGateway } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { REFUND, withLease } from './held.ts';

const gateway = useGateway();
const show = (id: string, by = gateway.owner) => by.call('GET /api/v1/requests/{id}', { id });
const answer = (id: string, body: Answer, by = gateway.owner) =>
  by.call('POST /api/v1/requests/{id}/answer', { id, body });
const ALLOW = { answer: 'allow' } as const;
const actions = async (site: string) =>
  JSON.stringify(await gateway.owner.call('GET /api/v1/audit', { query: { site } })).match(/kind\.\w+/g);

/** Holds a write that the site answers with 302 as soon as it is let go. */
async function sent(hold: () => ReturnType<typeof gateway.parts.writes.askToSend>) {
  const asked = await hold();
  void asked.answer.then((given) => given === 'allow' && asked.finish(302));
  return asked;
}

test('a held write is listed with its fields, sealed, and let go by one of several answers', async () => {
  const { site, hold } = await withLease(gateway);
  const picture = { mimeType: 'image/png', bytes: Buffer.from('picture-of-the-page') };
  const { id, answer: given } = await sent(() => hold({}, picture));
  const [listed] = await gateway.owner.call('GET /api/v1/requests', { query: { site: site.id } });
  expect(listed).toMatchObject({ id, kind: 'write', write: { ...REFUND, outcome: 'held', hasPicture: true } });
  const { body } = await gateway.owner.call('GET /api/v1/requests/{id}/picture', { id });
  expect(await text(body)).toBe('picture-of-the-page');
  expect(gateway.storedText()).not.toMatch(new RegExp(`twelve-euros|${picture.bytes.toString('base64', 0, 18)}`));

  const answers = await Promise.allSettled([answer(id, ALLOW), answer(id, ALLOW), answer(id, ALLOW)]);
  expect(answers.filter(({ status }) => status === 'fulfilled')).toMatchObject([
    { value: { status: 'done', write: { outcome: 'sent', siteStatus: 302 } } },
  ]);
  expect(await given).toBe('allow');
});

test('a write that is declined, or whose page is gone, is not sent and takes no later yes', async () => {
  const { hold } = await withLease(gateway);
  const [declined, gone] = [await hold(), await hold()];
  await answer(declined.id, { answer: 'decline' });
  await gone.finish('gone');
  expect([await declined.answer, await gone.answer]).toEqual(['decline', 'expired']);
  for (const { id } of [declined, gone]) {
    await expect(answer(id, ALLOW)).rejects.toMatchObject({ code: 'request_closed' });
    expect((await show(id)).write?.outcome).toBe('not_sent');
  }
});

test('a yes does not outlive the grant', async () => {
  const { site, agent, hold } = await withLease(gateway);
  const asked = await hold();
  const body = { access: 'read' } as const;
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body });
  expect((await answer(asked.id, ALLOW)).write?.outcome).toBe('not_sent');
  expect(await asked.answer).toBe('expired');
});

test('after a restart a waiting write was not sent, and one that was under way may have been', async () => {
  const KEYPORTER_HOME = mkdtempSync(join(tmpdir(), 'keyporter-test-'));
  const first = await startTestGateway({ KEYPORTER_HOME });
  const { hold } = await withLease(first);
  const [waiting, underWay] = [await hold(), await hold()];
  const answering = answer(underWay.id, ALLOW, first.owner).catch(() => undefined);
  await underWay.answer;
  await first.drain();
  await first.close();
  await answering;
  const second = await startTestGateway({ KEYPORTER_HOME });
  onTestFinished(() => second.close().then(() => rmSync(KEYPORTER_HOME, { recursive: true })));
  expect(await waiting.answer).toBe('expired');
  await expect(answer(waiting.id, ALLOW, second.owner)).rejects.toThrow('was not sent');
  expect((await show(underWay.id, second.owner)).write?.outcome).toBe('unanswered');
});

test("a write whose holder's claim is gone ends as not sent", async () => {
  const { hold } = await withLease(gateway);
  const asked = await hold();
  await gateway.parts.db.deleteFrom('claims').where('id', 'like', `%${asked.id}`).execute();
  expect(await show(asked.id)).toMatchObject({ status: 'expired', write: { outcome: 'not_sent' } });
  expect(await asked.answer).toBe('expired');
});

test("only a site's editors see and answer, also for a member's or a visitor's run", async () => {
  const { agent, leaseFor } = await withLease(gateway, { access: 'ask' }, true);
  const [member, admin, outsider] = await Promise.all(
    (['member', 'admin', 'outsider'] as const).map(gateway.addPerson),
  );
  for (const principal of [member.id, null]) {
    const { id } = await gateway.parts.writes.askToSend(await leaseFor(principal), REFUND, undefined);
    for (const { client } of [member, outsider, agent]) {
      await expect(show(id, client)).rejects.toThrow();
      await expect(answer(id, ALLOW, client)).rejects.toThrow();
    }
    expect((await gateway.owner.call('GET /api/v1/requests')).map((each) => each.id)).toContain(id);
    expect((await answer(id, { answer: 'decline' }, admin.client)).status).toBe('declined');
  }
  const ofPrivateSite = await (await withLease(gateway)).hold();
  await expect(answer(ofPrivateSite.id, ALLOW, admin.client)).rejects.toMatchObject({ code: 'not_found' });
});

test('a kind is allowed for one grant, never for the account, and goes when taken back or with its grant', async () => {
  const { site, agent, hold, kinds } = await withLease(gateway);
  const always = { ...ALLOW, always: true };
  const ofAccount = await hold({ kind: 'POST /password', isOfAccount: true });
  await expect(answer(ofAccount.id, always)).rejects.toThrow('each time');
  expect((await show(ofAccount.id)).status).toBe('open');

  await answer((await sent(hold)).id, always);
  expect(await kinds()).toEqual({ reads: [], allowed: [REFUND.kind] });
  const [{ id }] = await gateway.owner.call('GET /api/v1/write-kinds', { query: { agent: agent.name } });
  await gateway.owner.call('DELETE /api/v1/write-kinds/{id}', { id });
  expect((await kinds()).allowed).toEqual([]);
  expect(await actions(site.id)).toEqual(['kind.remove', 'kind.allow']);

  await answer((await sent(hold)).id, always);
  await gateway.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id });
  expect((await kinds()).allowed).toEqual([]);
});

test('a stopped kind opens no request, has one link, and is marked as a read by an editor alone', async () => {
  const { site, offer, kinds } = await withLease(gateway, { access: 'read' }, true);
  const mark = (id: string, by = gateway.owner) => by.call('POST /api/v1/write-kinds/{id}/mark', { id });
  const id = await offer();
  expect(await offer({ url: 'http://shop.test/orders/8/refund' })).toBe(id);
  await expect(mark(id, (await gateway.addPerson('member')).client)).rejects.toMatchObject({ code: 'not_found' });
  await expect(mark(await offer({ kind: 'GET /logout', isOfAccount: true }))).rejects.toThrow('account itself');
  expect((await kinds()).reads).toEqual([]);
  await mark(id);
  for (let count = 0; count < 55; count++) await offer({ kind: `POST /other/${count}x` });
  expect(await kinds()).toEqual({ reads: [REFUND.kind], allowed: [] });
  expect(await gateway.owner.call('GET /api/v1/write-kinds', { query: { site: site.id } })).toHaveLength(51);
  expect(await gateway.owner.call('GET /api/v1/requests', { query: { site: site.id } })).toEqual([]);
  expect(await actions(site.id)).toEqual(['kind.mark']);
});

test('a card spells out what would not be seen and counts what it leaves out, and ten may wait', async () => {
  const { hold } = await withLease(gateway);
  const fields = [{ name: 'to\nme', value: `a\u202eb${'x'.repeat(20_000)}` }];
  const [shown] = (await show((await hold({ fields })).id)).write?.fields ?? [];
  expect(shown).toEqual({ name: 'to me', value: expect.stringMatching(/^a\\u\{202e\}bx+… \(3 more characters\)$/) });
  for (let count = 1; count < 10; count++) await hold();
  await expect(hold()).rejects.toMatchObject({ code: 'too_many_requests' });
});

test('cards and kinds outlast a rotation of the data keys', async () => {
  const { hold, offer } = await withLease(gateway);
  const [{ id }, kind] = [await hold({}, { mimeType: 'image/png', bytes: Buffer.from('picture') }), await offer()];
  const report = await gateway.owner.call('POST /api/v1/keys/rotate', { body: {} });
  expect(report).toMatchObject({ data: { damaged: [] } });
  expect((await show(id)).write?.fields).toEqual(REFUND.fields);
  expect(await text((await gateway.owner.call('GET /api/v1/requests/{id}/picture', { id })).body)).toBe('picture');
  expect((await gateway.owner.call('GET /api/v1/write-kinds/{id}', { id: kind })).example).toEqual(REFUND);
});
