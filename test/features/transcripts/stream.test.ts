import { expect, test, vi } from 'vitest';
import { Client } from '../../../src/client/client.ts';
import { followRun } from '../../../src/client/follow-run.ts';
import { useGateway } from '../../support/fixtures.ts';
import { startNodes } from '../../support/nodes.ts';
import { openRun } from './support.ts';

const gateway = useGateway();

async function gistOf(events: ReturnType<typeof followRun>) {
  const seen = [];
  for await (const { event, data } of events) if (event !== 'run') seen.push('text' in data ? data.text : event);
  return seen;
}

test('another node streams steps as they happen, up to those added as the run ends', async () => {
  const [own, other] = await startNodes(2);
  const { run, id, say, end } = await openRun(own);
  const events = followRun(other.owner, id);
  expect((await events.next()).value).toMatchObject({ event: 'run', data: { status: 'running' } });
  say('one\n\nevent: end');
  expect((await events.next()).value).toMatchObject({
    event: 'step',
    data: { position: 1, text: 'one\n\nevent: end' },
  });
  say('two');
  run.onEnd(() => say('late mail'));
  await end();
  expect(await gistOf(events)).toEqual(['two', 'late mail', 'end']);
});

test('it resumes from a position, and from Last-Event-ID', async () => {
  const { id, say, end } = await openRun(gateway);
  for (const text of ['one', 'two', 'three']) say(text);
  await end();
  expect(await gistOf(followRun(gateway.owner, id, { after: 1 }))).toEqual(['two', 'three', 'end']);
  const headers = { authorization: `Bearer ${gateway.ownerToken.reveal()}`, 'last-event-id': '2' };
  const sent = await (await fetch(`${gateway.url}/api/v1/runs/${id}/events`, { headers })).text();
  expect(sent.match(/^id: .*/gm)).toEqual(['id: 3']);
});

test('the client goes on where a connection broke', async () => {
  const { id, say, end } = await openRun(gateway);
  for (const text of ['one', 'two']) say(text);
  await end();
  const asked: string[] = [];
  const flaky = new Client({
    url: gateway.url,
    token: gateway.ownerToken.reveal(),
    async transport(url, { headers }) {
      const whole = await (await fetch(url, { headers })).text();
      const sent = asked.push(url.search) === 1 ? whole.slice(0, whole.indexOf('"two"')) : whole;
      return { status: 200, contentType: 'text/event-stream', body: new Blob([sent]).stream() };
    },
  });
  expect(await gistOf(followRun(flaky, id))).toEqual(['one', 'two', 'end']);
  expect(asked).toEqual(['?after=0', '?after=1']);
});

test('a follower that hears of outages outlasts any', async () => {
  const { id, say, end } = await openRun(gateway);
  say('one');
  await end();
  let outages = 0;
  const down = new Client({ url: gateway.url, transport: () => Promise.reject(new Error('Refused')) });
  const client = { call: (...sent) => (outages < 100 ? down : gateway.owner).call(...sent) };
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const gist = gistOf(followRun(client, id, { onOutage: () => outages++ }));
  await vi.advanceTimersByTimeAsync(99_500);
  vi.runOnlyPendingTimers();
  vi.useRealTimers();
  expect(await gist).toEqual(['one', 'end']);
});

test('a stream gives nothing more once its token is revoked', async () => {
  const member = await gateway.addPerson('member');
  const { id, say } = await openRun(gateway, member.id);
  const events = followRun(member.client, id);
  await events.next();
  await gateway.parts.db.deleteFrom('tokens').where('memberId', '=', member.id).execute();
  say('Too late');
  await expect(events.next()).rejects.toMatchObject({ code: 'unauthenticated' });
});
