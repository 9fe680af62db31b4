import { now, wake } from './clock.ts';
import { changeCount, grewAt } from './drawing.ts';
import { afterCall, afterNew } from './hooks.ts';
import { isInBackground, tellTimers } from './timers.ts';

/** For a first message, for another after one that drew nothing, and for another after one that drew. */
const WAIT_MS = {
  connecting: { first: 3000, undrawn: 0, drawn: 0 },
  opening: { first: 1000, undrawn: 800, drawn: 400 },
  asking: { first: 800, undrawn: 400, drawn: 150 },
  /** A worker's first job includes loading its code. */
  firstJob: { first: 2500, undrawn: 800, drawn: 150 },
};
/** Messages that go on adding to the page for longer than this are a feed. */
const FEED_MS = 2000;
/** A page that goes on asking for longer than this after input is chatting. */
const CHAT_MS = 3000;
/** The same message this often with no input, and nothing added to the page, is a heartbeat. */
const HEARTBEATS = 3;
const MOST_SHAPES = 500;

/** What a page expects of a socket, an event stream or a worker, since it opened it or last sent something. */
interface Expectation {
  wait: keyof typeof WAIT_MS;
  since: number;
  shape: string;
  answer?: { firstAt: number; lastAt: number; changesBefore: number };
}

const channels = new Map<EventTarget, Expectation[]>();
const shared = new WeakSet<EventTarget>();
const spoken = new WeakSet<EventTarget>();
const sent = new Map<string, { times: number; at: number; isNotice: boolean }>();
let chatSince: number | undefined;

/** Notes what the page sends to and hears from sockets, event streams and workers. */
export function trackChannels(): void {
  for (const name of ['WebSocket', 'EventSource']) {
    afterNew<WebSocket | EventSource>(name, (channel) => {
      channels.set(channel, []);
      const isAwaited = expect(channel, 'connecting', channel.url);
      channel.addEventListener('open', () => {
        channels.set(channel, isAwaited ? [{ wait: 'opening', since: now(), shape: '' }] : []);
      });
      for (const ending of ['close', 'error']) channel.addEventListener(ending, () => close(channel));
    });
  }
  afterNew<Worker>('Worker', (worker, [script]) => startWorker(worker, script));
  // It serves all of a site's pages, mostly with notifications, so only a page that looks to be loading waits for it.
  afterNew<SharedWorker>('SharedWorker', ({ port }) => {
    channels.set(port, []);
    shared.add(port);
  });
  afterCall(WebSocket.prototype, 'send', (socket, _, [message]) => expect(socket, 'asking', message));
  for (const { prototype } of [Worker, MessagePort]) {
    afterCall<EventTarget>(prototype, 'postMessage', (worker, _, [message]) => {
      expect(worker, spoken.has(worker) ? 'asking' : 'firstJob', message);
    });
  }
  afterCall(EventSource.prototype, 'close', close);
  afterCall(Worker.prototype, 'terminate', close);
  // A stream names its events as it likes, so a message is known by the page's reading of it.
  afterCall(MessageEvent.prototype, 'data', ({ target }) => target && hear(target));
}

/** When the last message that the page expects should have come. */
export function channelsUntil(): number {
  return Math.max(0, ...[...channels.values()].flat().map(untilOf));
}

export function hasChannels(): boolean {
  return channels.size > 0;
}

/** Whether a wait has run out on a connection, on a worker's first job, or on messages that still add to the page. */
export function channelsOwe(): boolean {
  return [...channels.values()].flat().some(({ wait, since, answer }) => {
    if (!answer) return wait === 'connecting' || wait === 'firstJob';
    return now() - since > FEED_MS && now() - Math.min(answer.lastAt, grewAt()) < WAIT_MS[wait].drawn;
  });
}

/** After input, a message that was sent before is an answer to that input, unless it is a heartbeat. */
export function forgetMessages(): void {
  chatSince = undefined;
  for (const channel of channels.keys()) prune(channel);
  for (const [shape, { times, isNotice }] of sent) if (times < HEARTBEATS && !isNotice) sent.delete(shape);
}

function startWorker(worker: EventTarget, script: unknown): void {
  channels.set(worker, []);
  expect(worker, 'opening', String(script));
  worker.addEventListener('error', () => close(worker));
}

function close(channel: EventTarget): void {
  channels.delete(channel);
  wake();
}

/** Returns whether the answer is waited for. */
function expect(channel: EventTarget, wait: Expectation['wait'], message: unknown): boolean {
  if (!channels.has(channel) || shared.has(channel) || isInBackground()) return false;
  chatSince ??= now();
  if (now() - chatSince > CHAT_MS && wait === 'asking') return false;
  const expected = prune(channel);
  const shape = shapeOf(message);
  const before = sent.get(shape);
  const isRepeat = before !== undefined && (before.isNotice || grewAt() < before.at);
  if (sent.size > MOST_SHAPES) sent.clear();
  sent.set(shape, { times: isRepeat ? before.times + 1 : 1, at: now(), isNotice: before?.isNotice ?? false });
  if (isRepeat && (before.isNotice || before.times >= HEARTBEATS - 1)) return false;
  channels.set(channel, [...expected.filter((each) => each.wait !== wait), { wait, since: now(), shape }]);
  return true;
}

/** Drops what is no longer waited for. A message that got no answer is a notice, which the next time gets none either. */
function prune(channel: EventTarget): Expectation[] {
  const expected = (channels.get(channel) ?? []).filter((each) => {
    if (untilOf(each) > now()) return true;
    const message = sent.get(each.shape);
    if (message && each.wait === 'asking' && !each.answer) message.isNotice = true;
    return false;
  });
  channels.set(channel, expected);
  return expected;
}

function hear(channel: EventTarget): void {
  spoken.add(channel);
  for (const expectation of channels.get(channel) ?? []) {
    if (expectation.answer && now() - expectation.since > FEED_MS + WAIT_MS[expectation.wait].first) continue;
    if (untilOf(expectation) > now()) tellTimers(expectation.answer ? 'repeat' : 'reply');
    expectation.answer ??= { firstAt: now(), lastAt: 0, changesBefore: changeCount() };
    expectation.answer.lastAt = now();
    wake();
  }
}

function untilOf({ wait, since, answer }: Expectation): number {
  const { first, undrawn, drawn } = WAIT_MS[wait];
  if (!answer) return since + first;
  if (changeCount() === answer.changesBefore) return answer.firstAt + undrawn;
  return Math.min(since + FEED_MS, Math.max(answer.firstAt, Math.min(answer.lastAt, grewAt()))) + drawn;
}

/** What a message has in common with its repeats. An object is not read, since its getters are the page's. */
function shapeOf(message: unknown): string {
  if (typeof message === 'string') return message.slice(0, 200).replace(/[\da-f-]{8,}|\d+/gi, '0');
  if (ArrayBuffer.isView(message) || message instanceof ArrayBuffer) return `${message.byteLength} bytes`;
  if (Array.isArray(message)) return `${message.length} items`;
  const fields = Object.entries(Object.getOwnPropertyDescriptors(Object(message))).slice(0, 10);
  return fields.map(([name, { value }]) => `${name} ${typeof value === 'string' ? shapeOf(value) : ''}`).join();
}
