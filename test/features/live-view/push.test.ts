import { beforeAll, beforeEach, expect, test } from 'vitest';
import { admit, checking, form, passwordsSeen, type Route, run, site } from '../../engines/sign-in/site.ts';
import { PASSWORD, USERNAME } from '../../engines/sign-in/task.ts';
import { useGateway } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { echo, startSlack } from '../channels/services.ts';
import { scriptedAgent } from '../runner/support.ts';
import { answer, ask, closeViewsAfter, eventually, idIn, refusalOf, show } from './support.ts';

const webhook = await serve((_, response) => response.end());
const gateway = useGateway({ KEYPORTER_WEBHOOK_URL: webhook.url });
beforeAll(() => () => webhook.close());
beforeEach(() => closeViewsAfter(gateway));

const WAITS = {
  polls: `<script>setInterval(async () => (await (await fetch('/answered')).text()).endsWith('yes') && location.assign('/wait'), 100)</script>`,
  reloads: '<meta http-equiv="refresh" content="1;url=/wait">',
  'posts a form': `${form('', '/wait')}<script>setTimeout(() => document.forms[0].submit(), 700)</script>`,
};

/** A site that offers a push after the password. `phone.answer` is the page that follows it. */
async function connect(waits = WAITS.polls) {
  const phone = { pushes: 0, answer: undefined as Route | undefined };
  const waiting = () => `<h1>Approve the sign-in</h1><p>Tap this number on your phone</p><p>${40 + phone.pushes}</p>
    <a href="/send">Resend push notification</a>${waits}`;
  const server = await site({
    '/session': checking('<h1>Verify it is you</h1><a href="/send">Send a push notification</a>'),
    '/send': (visit) => {
      Object.assign(phone, { pushes: phone.pushes + 1, answer: undefined });
      return run(waiting, visit);
    },
    '/answered': () => (phone.answer ? 'yes' : 'no'),
    '/wait': (visit) => run(phone.answer ?? waiting, visit),
    '/in': admit(),
  });
  const url = `${server.url}/private`;
  return { phone, server, url, ...(await gateway.connect({ url, login: { username: USERNAME, password: PASSWORD } })) };
}

const becomes = (id: string, facts: object) =>
  eventually(async () => expect(await show(gateway.owner, id)).toMatchObject(facts));

test.each(['reloads', 'posts a form'] as const)('a page that %s is waited on, and its session stored', async (how) => {
  const { phone, server, url, site, agent, read } = await connect(WAITS[how]);
  const { id, code, message } = await refusalOf(read(url));
  expect([code, message]).toEqual(['code_needed', expect.stringContaining('the number 41')]);
  expect(await show(gateway.owner, id)).toMatchObject({ kind: 'push', number: '41', held: true });
  expect((await ask(agent, url)).text).toContain('the number 41');
  await eventually(() =>
    expect(webhook.seen.map(({ body }) => JSON.parse(body).data)).toContainEqual(
      expect.objectContaining({ site: { id: site.id, name: site.name }, push: { state: 'waiting', number: '41' } }),
    ),
  );

  phone.answer = '<h1>Stay signed in?</h1><a href="/in">Yes</a>';
  await becomes(id, { status: 'done', number: null });
  expect(await read(url)).toContain('MARKER');
  expect([phone.pushes, passwordsSeen(server).length]).toEqual([1, 1]);
});

test('a denied push is said so, and only Check sends another', async () => {
  const { phone, url, site, read } = await connect();
  const check = () => gateway.owner.call('POST /api/v1/sites/{id}/check', { id: site.id });
  const { id } = await refusalOf(read(url));
  expect((await check()).detail).toContain('the number 41');
  phone.answer = '<h1>Request denied</h1><a href="/send">Send a push notification</a>';
  await becomes(id, { status: 'declined', held: false });
  await expect(read(url)).rejects.toThrow('was denied');
  expect(phone.pushes).toBe(1);

  const { detail } = await check();
  expect(detail).toContain('the number 42');
  await answer(gateway.owner, idIn(detail), { answer: 'decline' });
  await eventually(() => expect(read(url)).rejects.toThrow('was denied'));
  expect(phone.pushes).toBe(2);
});

test('a page that moves on without letting the browser in is no sign-in, and a linked chat was told', async () => {
  const slack = await startSlack(gateway, (await scriptedAgent(gateway, echo)).agent);
  const channel = { id: slack.channel.id };
  const reply = await slack.ask((await gateway.owner.call('POST /api/v1/channels/{id}/link', channel)).message);
  await gateway.owner.call('PUT /api/v1/channels/{id}/link', { ...channel, body: { code: reply.split('`')[1] } });
  const { phone, url, read, status } = await connect();
  const { id } = await refusalOf(read(url));
  await slack.posted(2);
  expect(slack.texts()[1]).toMatch(new RegExp(`signing in to a site.*the number 41.*${id}`));
  phone.answer = form();
  await becomes(id, { status: 'open', kind: 'takeover', held: true });
  await expect(read(url)).rejects.toThrow('is not signed in');
  expect([(await status()).status, phone.pushes]).toEqual(['expired', 1]);
});
