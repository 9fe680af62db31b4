import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NOTICES } from '../../../src/features/channels/answer.ts';
import { failuresIn } from '../../../src/features/channels/whatsapp-failures.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { startNodes } from '../../support/nodes.ts';
import { scriptedAgent } from '../runner/support.ts';
import { echo, metaError, SLACK, settled, startSlack, startWhatsApp, WHATSAPP } from './services.ts';

const gateway = useGateway();
const show = ({ id }) => gateway.owner.call('GET /api/v1/channels/{id}', { id });

async function onSlack(script = echo, more = {}, at = gateway) {
  const { agent, model } = await scriptedAgent(at, script);
  return { model, ...(await startSlack(at, agent, more)) };
}

async function onWhatsApp(script = echo) {
  const { agent, model } = await scriptedAgent(gateway, script);
  return { model, ...(await startWhatsApp(gateway, agent)) };
}

function gate() {
  let open: (text: string) => void;
  const opened = new Promise<string>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

describe('Slack', () => {
  test('the handshake and events need a fresh, right signature', async () => {
    const slack = await onSlack();
    const handshake = { type: 'url_verification', challenge: '3eZbrw1aBm2r' };
    expect(await (await slack.deliver(handshake)).text()).toBe('3eZbrw1aBm2r');
    for (const payload of [handshake, slack.event('hello')]) {
      expect((await slack.deliver(payload, { secret: 'another secret' })).status).toBe(403);
      expect((await slack.deliver(payload, { at: Math.floor(Date.now() / 1000) - 400 })).status).toBe(403);
      expect((await fetch(slack.channel.install, { method: 'POST', body: JSON.stringify(payload) })).status).toBe(403);
    }
    expect((await slack.deliver('{"type":')).status).toBe(400);
    await settled(gateway);
    expect(slack.model.prompts).toEqual([]);
  });

  test('a wrong signing secret, a failing model and a refused reply each show until that step works', async () => {
    const slack = await onSlack(() => ({ status: 401, message: 'Bad key' }));
    const state = async () => settled(gateway).then(() => show(slack.channel));
    await fetch(slack.channel.install, { method: 'POST', body: '{}' });
    expect((await state()).status).toBe('waiting');
    await slack.deliver(slack.event('hello'), { secret: 'another secret' });
    expect(await state()).toMatchObject({
      status: 'failing',
      cause: 'signature',
      problem: expect.stringContaining('signing secret'),
    });
    await slack.deliver(slack.event('hello'), { at: Math.floor(Date.now() / 1000) - 400 });
    expect((await state()).problem).toContain('clock');
    await slack.ask('hello');
    expect(await state()).toMatchObject({ status: 'failing', cause: 'agent' });
    await slack.ask('');
    expect((await state()).cause).toBe('agent');
    slack.model.play(echo);
    slack.refusals.push({ status: 200, body: { ok: false, error: 'missing_scope' } });
    await slack.deliver(slack.event('hello'));
    expect((await state()).problem).toMatch(/missing_scope.*chat:write/);
    await slack.ask('again');
    expect(await state()).toMatchObject({ status: 'on', cause: null, problem: null });
  });

  test("the manifests keep to Slack's limits, and only a channel's has events", async () => {
    const { channel } = await onSlack(echo, { name: `Équipe Support & ${'x'.repeat(60)}` });
    const fresh = await gateway.owner.call('GET /api/v1/slack-manifest');
    expect(JSON.parse(new URL(fresh.createUrl).searchParams.get('manifest_json'))).toEqual(fresh.manifest);
    expect(fresh.manifest.settings.event_subscriptions).toBeUndefined();
    const { manifest } = await gateway.owner.call('GET /api/v1/slack-manifest', { query: { channel: channel.id } });
    expect(manifest.display_information.name).toHaveLength(35);
    expect(manifest.features.bot_user.display_name).toMatch(/^[a-z\d._-]{1,80}$/);
    expect(manifest.settings.event_subscriptions).toEqual({
      request_url: channel.install,
      bot_events: ['app_mention', 'message.im'],
    });
  });

  test('it acknowledges before the agent answers, and answers a retried event once', async () => {
    const { opened, open } = gate();
    const slack = await onSlack(() => opened);
    const event = slack.event('hello');
    const deliveries = await Promise.all([1, 2, 3].map(() => slack.deliver(event)));
    expect(deliveries.map(({ status }) => status)).toEqual([200, 200, 200]);
    open('Hi.');
    await settled(gateway);
    await slack.deliver(event);
    await settled(gateway);
    expect([slack.texts(), slack.model.prompts.length]).toEqual([['Hi.'], 1]);
  });

  test('a chat is answered in order and remembered until "new chat", and a mention in its thread', async () => {
    const slack = await onSlack();
    for (const text of ['one', 'two', 'three']) await slack.deliver(slack.event(text));
    await slack.posted(3);
    expect(slack.texts()).toEqual(['Heard one', 'Heard two', 'Heard three']);
    expect(await slack.ask('New chat')).toBe(NOTICES.fresh);
    await slack.ask('four');
    expect(slack.model.prompts.map(({ step }) => step)).toEqual([0, 1, 2, 0]);
    expect(await slack.mention('five', { thread_ts: '17.5' })).toBe('Heard five');
    expect(slack.posts.slice(-2).map(({ channel, thread_ts }) => [channel, thread_ts])).toEqual([
      ['DU1', undefined],
      ['C1', '17.5'],
    ]);
  });

  test('bots, edits and talk in a channel are ignored', async () => {
    const slack = await onSlack();
    const ignored = [
      { bot_id: 'B1' },
      { type: 'app_mention', bot_id: 'B2' },
      { subtype: 'message_changed' },
      { channel_type: 'channel' },
    ];
    for (const fields of ignored) expect((await slack.deliver(slack.event('hello', fields))).status).toBe(200);
    await settled(gateway);
    expect(slack.seen).toEqual([]);
  });

  test('a reply pings nobody and previews nothing', async () => {
    const slack = await onSlack(
      () => '**Done** <!channel> <@U2> @here ![chart](https://evil.test/a) [orders](https://evil.test/b)',
    );
    expect(await slack.ask('go')).toBe('*Done* &lt;!channel&gt; &lt;@U2&gt; @here chart orders (https://evil.test/b)');
    expect(slack.posts[0]).toMatchObject({ unfurl_links: false, unfurl_media: false, link_names: false });
  });

  test('a long reply comes in parts, also when Slack asks for a pause', async () => {
    const lines = Array.from({ length: 400 }, (_, index) => `This is the paragraph ${index}.`).join('\n\n');
    const slack = await onSlack(() => lines);
    slack.refusals.push({ status: 429, headers: { 'retry-after': '1' }, body: { ok: false, error: 'ratelimited' } });
    await slack.ask('go');
    await settled(gateway);
    expect([slack.posts.length, slack.texts().join('\n\n')]).toEqual([3, lines]);
  });

  test('over the limit a sender is told once, and the agent is not asked', async () => {
    const slack = await onSlack(echo, { messageLimit: 2 });
    for (const text of ['1', '2', '3', '4', '5']) await slack.deliver(slack.event(text));
    await settled(gateway);
    expect(slack.texts()).toEqual(['Heard 1', 'Heard 2', NOTICES.excess]);
    expect(await show(slack.channel)).toMatchObject({ status: 'limited', cause: 'limit' });
    const raise = { id: slack.channel.id, body: { messageLimit: 3 } };
    expect((await gateway.owner.call('PATCH /api/v1/channels/{id}', raise)).status).toBe('on');
    expect(await slack.ask('6')).toBe('Heard 6');
  });

  test("one sender's limit leaves the others theirs", async () => {
    const slack = await onSlack(echo, { messageLimit: 31 });
    for (let sent = 0; sent < 35; sent++) await slack.deliver(slack.event(''));
    await settled(gateway);
    expect(slack.texts()).toEqual([...Array(30).fill(NOTICES.notText), NOTICES.excess]);
    expect(await slack.ask('hello', { user: 'U2' })).toBe('Heard hello');
  });

  test('a channel that is switched off takes nothing, and posts nothing more', async () => {
    const { opened, open } = gate();
    const slack = await onSlack(() => opened);
    await slack.deliver(slack.event('hello'));
    await expect.poll(() => slack.model.prompts.length, { timeout: 20_000 }).toBe(1);
    await gateway.owner.call('PATCH /api/v1/channels/{id}', { id: slack.channel.id, body: { enabled: false } });
    open('Late.');
    expect((await slack.deliver(slack.event('hello'))).status).toBe(404);
    await settled(gateway);
    expect(slack.seen).toEqual([]);
  });

  test('two nodes answer once between them, and a restart loses and repeats nothing', async () => {
    const nodes = await startNodes(2);
    const { env } = nodes;
    const [first, second] = nodes;
    const slack = await onSlack(echo, {}, first);
    const event = slack.event('one');
    await Promise.all([first, second].map(({ url }) => slack.deliver(event, { to: url })));
    await settled(first);
    await second.close();

    slack.refusals.push({ status: 429, headers: { 'retry-after': '100' }, body: {} });
    await slack.deliver(slack.event('two'));
    await expect.poll(() => slack.refusals, { timeout: 20_000 }).toEqual([]);
    await first.close();
    const third = await using(startTestGateway(env));
    await slack.deliver(event, { to: third.url });
    await settled(third);
    expect([slack.texts(), slack.model.prompts.length]).toEqual([['Heard one', 'Heard two'], 2]);
  });
});

describe('WhatsApp', () => {
  test('the handshake needs the verify token, and an event the right signature', async () => {
    const app = await onWhatsApp();
    const shake = (token: string) =>
      fetch(`${app.channel.install}?hub.mode=subscribe&hub.verify_token=${token}&hub.challenge=1158`);
    expect(await (await shake(WHATSAPP.verifyToken)).text()).toBe('1158');
    expect((await shake('wrong')).status).toBe(403);
    expect((await show(app.channel)).cause).toBe('handshake');
    expect((await app.deliver(app.event({ messages: [app.message('hello')] }), 'another secret')).status).toBe(403);
    await shake(WHATSAPP.verifyToken);
    expect((await show(app.channel)).problem).toContain('app secret');
    expect((await app.deliver({ object: 'page' })).status).toBe(400);
    await settled(gateway);
    expect(app.seen).toEqual([]);
  });

  test('each message of a batch is answered once, without a preview, after a pause if Meta asks', async () => {
    const app = await onWhatsApp();
    app.refusals.push({ status: 400, body: { error: { code: 130429 } } });
    const batch = app.event({ messages: [app.message('one'), app.message('twö 😀')] });
    await Promise.all([app.deliver(batch), app.deliver(batch)]);
    await settled(gateway);
    expect(app.posts).toMatchObject(
      ['Heard one', 'Heard twö 😀'].map((body) => ({ to: '16505551234', text: { body, preview_url: false } })),
    );
  });

  test('a failure that Meta reports later is shown, and recorded once', async () => {
    const app = await onWhatsApp();
    const window = metaError(131047, 'Re-engagement message', 'More than 24 hours have passed.');
    const recorded = () =>
      gateway.owner.call('GET /api/v1/audit', { query: { agent: app.channel.agent.id, action: 'channel.deliver' } });
    const failed = app.event({ statuses: [app.status('sent'), app.status('failed', [window])] });
    await app.deliver(failed, 'another secret');
    await app.deliver(app.event({ statuses: [app.status('failed', [window])] }, '999'));
    await app.deliver(app.event({ statuses: [app.status('failed', [window], { timestamp: '1504902988' })] }));
    expect((await show(app.channel)).problem).toBeNull();

    await app.deliver(failed);
    expect((await show(app.channel)).problem).toMatch(
      /to the number ending in 1234 was not delivered.*131047.*24 hours/,
    );
    await app.ask('hello');
    await app.deliver(failed);
    expect((await show(app.channel)).problem).toBeNull();
    expect(await recorded()).toMatchObject([{ decision: 'refused', reason: 'not_delivered' }]);

    await app.deliver(app.event({ errors: [metaError(1, 'Unknown', 'Something `odd`')] }));
    expect((await show(app.channel)).problem).toContain(`Error 1: WhatsApp says "Something 'odd'"`);
  });

  test('a refusal of the post itself gets the same advice', async () => {
    const app = await onWhatsApp();
    app.refusals.push({ status: 400, body: { error: { code: 131042 } } });
    await app.deliver(app.event({ messages: [app.message('hello')] }));
    await settled(gateway);
    expect((await show(app.channel)).problem).toContain('payment method');
  });

  test('an odd status or entry costs no other its report', async () => {
    const { event, status } = await onWhatsApp();
    fc.assert(
      fc.property(fc.jsonValue(), (odd) => {
        const { entry } = event({ statuses: [odd, status('failed', [odd])] });
        expect(failuresIn(JSON.stringify({ entry: [odd, ...entry] }), WHATSAPP.phoneNumberId)).toHaveLength(1);
      }),
    );
  });

  test('other statuses, reactions, groups, stale messages and those for another number are ignored', async () => {
    const app = await onWhatsApp();
    const odd = [{ type: 'reaction' }, { group_id: 'G1' }, { timestamp: '1504902988' }];
    await app.deliver(app.event({ statuses: [{ id: 'wamid.out', status: 'read' }] }));
    await app.deliver(app.event({ messages: odd.map((fields) => app.message('hello', fields)) }));
    await app.deliver(app.event({ messages: [app.message('hello')] }, '999'));
    await settled(gateway);
    expect(app.seen).toEqual([]);
    expect(await app.ask('', { type: 'image', text: undefined, image: { id: '1' } })).toBe(NOTICES.notText);
  });

  test('a person without a phone number is answered by their user id, and a forwarded text is marked', async () => {
    const app = await onWhatsApp();
    await app.ask('hello', { from: undefined, from_user_id: 'US.13491208655', context: { forwarded: true } });
    expect(app.posts[0].recipient).toBe('US.13491208655');
    const [{ id }] = await gateway.owner.call('GET /api/v1/conversations', {
      query: { agent: app.channel.agent.id, visitors: 'true' },
    });
    const [entry] = await gateway.owner.call('GET /api/v1/conversations/{id}/entries', { id });
    expect(entry).toMatchObject({ text: 'hello', forwarded: true });
  });
});

test.each([
  ['Slack', startSlack],
  ['WhatsApp', startWhatsApp],
])('%s is reached only through the dialer', async (_, start) => {
  const { agent } = await scriptedAgent(gateway, echo);
  const service = await start(gateway, agent);
  const port = Number(new URL(service.url).port);
  gateway.parts.dialer.ownPorts.add(port);
  await service.deliver(
    start === startSlack ? service.event('hello') : service.event({ messages: [service.message('hello')] }),
  );
  await settled(gateway);
  gateway.parts.dialer.ownPorts.delete(port);
  expect(service.seen).toEqual([]);
  expect((await show(service.channel)).problem).toBeTruthy();
});

test('no credential or message is stored, logged or shown in clear', async () => {
  const [slack, app] = [await onSlack(), await onWhatsApp()];
  await Promise.all([slack.ask('a-private-question'), app.ask('a-private-question')]);
  const everything = gateway.storedText() + JSON.stringify(await gateway.owner.call('GET /api/v1/channels'));
  for (const secret of [...Object.values({ ...SLACK, ...WHATSAPP }), 'a-private-question'])
    expect(everything).not.toContain(secret);
});
