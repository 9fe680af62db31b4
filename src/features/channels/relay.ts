import { setMaxListeners } from 'node:events';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { deleteRows, updateRows } from '../../core/store/database.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import { answer, NOTICES } from './answer.ts';
import { type Incoming, OLDEST_MS, oldestMessage, receive, unattendedThreads } from './messages.ts';
import type { Addressee, Messenger } from './messenger.ts';
import { type Notice, tellingsOf } from './notices.ts';
import { noteProblem, openChannel } from './records.ts';
import type { ChannelMessageRow, ChannelParts, ChannelRow } from './tables.ts';
import { recordUndelivered } from './undelivered.ts';

const SWEEP_MS = 15_000;

/**
 * Carries messages from Slack and WhatsApp to conversations, and the replies back. A message is stored before it is
 * acknowledged, and any node takes over one whose node has stopped.
 */
export class Relay {
  readonly #parts: ChannelParts;
  readonly #closing = new AbortController();
  readonly #working = new Set<Promise<void>>();
  readonly #sweeping: Timer;

  constructor(parts: ChannelParts) {
    this.#parts = parts;
    this.#sweeping = repeat(parts.log, 'taking up messages', SWEEP_MS, () => this.#sweep(), 0);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Answers a service's webhook request, without waiting for the agent. */
  async take(channelId: string, request: Request, body = ''): Promise<Response> {
    const channel = await openChannel(this.#parts.db, channelId);
    if (!channel || channel.kind === 'widget') {
      throw new KeyporterError('not_found', 'There is no such channel, or it is off. See `keyporter channel ls`.');
    }
    const { messages, undelivered = [], reply } = await (await this.#connect(channel)).read(request, body);
    for (const failure of undelivered) await recordUndelivered(this.#parts.db, channel, failure);
    for (const message of messages) {
      const thread = await receive(this.#parts, channel, message);
      if (thread) this.#track(this.#attend(thread));
    }
    return new Response(reply, { headers: { 'content-type': 'text/plain', 'x-content-type-options': 'nosniff' } });
  }

  /** Tells a member in their linked chats that something waits for them, without waiting for the services. */
  announce(notice: Notice): void {
    const tellAll = async (): Promise<void> => {
      for (const { channelId, text, ...chat } of await tellingsOf(this.#parts.db, notice))
        await this.#tell(channelId, chat, text);
    };
    this.#track(tellAll());
  }

  /** Messages that are not yet answered stay stored, for the next start or another node. */
  async close(): Promise<void> {
    await this.#sweeping.close();
    this.#closing.abort();
    await Promise.all(this.#working);
  }

  /** The adapters are large, so each is loaded when its first request comes. */
  async #connect(channel: ChannelRow): Promise<Messenger> {
    const open =
      channel.kind === 'slack' ? (await import('./slack.ts')).slack : (await import('./whatsapp.ts')).whatsApp;
    return open(await this.#parts.sealer.unseal<never>('channels', channel), this.#parts.fetch, this.#closing.signal);
  }

  #track(work: Promise<void>): void {
    const tracked = work
      .catch((err: unknown) => {
        if (!this.#closing.signal.aborted) this.#parts.log.error({ err }, 'relaying a message failed');
      })
      .finally(() => this.#working.delete(tracked));
    this.#working.add(tracked);
  }

  async #sweep(): Promise<void> {
    await this.#parts.db.deleteFrom('channelReceipts').where('createdAt', '<', timestamp(-OLDEST_MS)).execute();
    for (const thread of await unattendedThreads(this.#parts)) this.#track(this.#attend(thread));
  }

  async #attend(thread: string): Promise<void> {
    const { db, claims } = this.#parts;
    const relayOldest = async (lost: AbortSignal): Promise<void> => {
      const row = await oldestMessage(db, thread);
      if (row) await this.#relay(row, lost).then(() => deleteRows(db, 'channelMessages', { id: row.id }));
    };
    // Whoever has the claim looks again after giving it up, so a message that came meanwhile is not left waiting.
    while (!this.#closing.signal.aborted && (await oldestMessage(db, thread))) {
      if (!(await claims.during(thread, relayOldest))) return;
    }
  }

  async #relay(row: ChannelMessageRow, lost: AbortSignal): Promise<void> {
    const { db, sealer } = this.#parts;
    const asked = await openChannel(db, row.channelId);
    if (!asked) return;
    const message = (await sealer.unseal<Incoming>('channelMessages', row)).reveal();
    let problem: string | null = null;
    const fail = (error: unknown): string => {
      lost.throwIfAborted();
      problem = this.#explain(error);
      return NOTICES.unavailable;
    };
    const tell = (said: string): Promise<void> => this.#tell(row.channelId, message, said);
    const answering = { ...this.#parts, signal: this.#closing.signal, tell };
    const text = row.excess ? NOTICES.excess : await answer(answering, asked, message).catch(fail);
    // It may have been switched off, or given new credentials, while the agent worked.
    const channel = await openChannel(db, row.channelId);
    if (!channel) return;
    // Before the post, as the service may report its failure sooner than it answers.
    await noteProblem(db, channel, problem);
    await this.#post(channel, row, message, text, lost).catch((error) => {
      fail(error);
      return noteProblem(db, channel, problem);
    });
  }

  async #post(
    channel: ChannelRow,
    row: ChannelMessageRow,
    to: Incoming,
    text: string,
    lost: AbortSignal,
  ): Promise<void> {
    const messenger = await this.#connect(channel);
    for (const [index, part] of messenger.format(text).entries()) {
      if (index < row.posted) continue;
      lost.throwIfAborted();
      await messenger.post(to, part);
      await updateRows(this.#parts.db, 'channelMessages', { id: row.id }, { posted: index + 1 });
    }
  }

  /** It is not stored or tried again after a restart, which ends what it is about. */
  async #tell(channelId: string, to: Addressee, text: string): Promise<void> {
    const channel = await openChannel(this.#parts.db, channelId);
    if (!channel) return;
    try {
      const messenger = await this.#connect(channel);
      for (const part of messenger.format(text)) await messenger.post(to, part);
    } catch (error) {
      await noteProblem(this.#parts.db, channel, this.#explain(error));
    }
  }

  /** For the channel's admins. A failure that comes of stopping is passed on, so that the message is kept. */
  #explain(err: unknown): string {
    this.#closing.signal.throwIfAborted();
    this.#parts.log.warn({ err }, 'a channel could not answer');
    return err instanceof KeyporterError ? err.message : "A reply could not be delivered. See the gateway's log.";
  }
}
