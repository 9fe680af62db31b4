import { setMaxListeners } from 'node:events';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { deleteRows, updateRows } from '../../core/store/database.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import { answer, NOTICES } from './answer.ts';
import { type Incoming, OLDEST_MS, oldestMessage, receive, unattendedThreads } from './messages.ts';
import { type Addressee, type Messenger, Unverified } from './messenger.ts';
import { type Notice, tellingsOf } from './notices.ts';
import { openChannel } from './records.ts';
import { clearFaults, noteFault, noteUnanswered } from './state.ts';
import type { ChannelMessageRow, ChannelParts, ChannelRow } from './tables.ts';
import { recordUndelivered } from './undelivered.ts';

const SWEEP_MS = 15_000;

/** How far a stored message's reply has got, for whichever node goes on with it. */
interface Progress {
  posted: number;
  lost: AbortSignal;
  onPosted(parts: number): Promise<unknown>;
}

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
    const { messages, undelivered = [], reply } = await this.#read(channel, request, body);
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
        await this.tell(channelId, chat, text);
    };
    this.#track(tellAll());
  }

  /** Says something in a chat, and gives whether the service took it. It is not stored, or tried again after a restart. */
  async tell(channelId: string, to: Addressee, text: string): Promise<boolean> {
    const channel = await openChannel(this.#parts.db, channelId);
    return channel !== undefined && this.#post(channel, to, text);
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

  async #read(channel: ChannelRow, request: Request, body: string): ReturnType<Messenger['read']> {
    const { db } = this.#parts;
    const step = request.method === 'POST' ? 'signature' : 'handshake';
    try {
      const delivery = await (await this.#connect(channel)).read(request, body);
      await clearFaults(db, channel.id, 'handshake', step);
      return delivery;
    } catch (error) {
      if (error instanceof Unverified && error.advice) await noteFault(db, channel.id, step, error.advice);
      throw error;
    }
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
    const fail = async (error: unknown): Promise<string> => {
      lost.throwIfAborted();
      await noteUnanswered(db, asked, this.#explain(error, 'A message could not be handed to the agent.'));
      return NOTICES.unavailable;
    };
    const tell = (said: string): Promise<unknown> => this.tell(row.channelId, message, said);
    const answering = { ...this.#parts, signal: this.#closing.signal, tell };
    const text = row.excess ? NOTICES.excess : await answer(answering, asked, message).catch(fail);
    // It may have been switched off, or given new credentials, while the agent worked.
    const channel = await openChannel(db, row.channelId);
    if (!channel) return;
    await this.#post(channel, message, text, {
      posted: row.posted,
      lost,
      onPosted: (posted) => updateRows(db, 'channelMessages', { id: row.id }, { posted }),
    });
  }

  /** A failure becomes the channel's fault. */
  async #post(channel: ChannelRow, to: Addressee, text: string, progress?: Progress): Promise<boolean> {
    const { db } = this.#parts;
    try {
      const messenger = await this.#connect(channel);
      for (const [index, part] of messenger.format(text).entries()) {
        if (index < (progress?.posted ?? 0)) continue;
        progress?.lost.throwIfAborted();
        // Before the post, as the service may report its failure sooner than it answers.
        if (index === 0) await clearFaults(db, channel.id, 'delivery');
        await messenger.post(to, part);
        await progress?.onPosted(index + 1);
      }
      return true;
    } catch (error) {
      progress?.lost.throwIfAborted();
      await noteFault(db, channel.id, 'delivery', this.#explain(error, 'The service could not be reached.'));
      return false;
    }
  }

  /** For the channel's admins. A failure that comes of stopping is passed on, so that the message is kept. */
  #explain(err: unknown, otherwise: string): string {
    this.#closing.signal.throwIfAborted();
    this.#parts.log.warn({ err }, 'a channel could not answer');
    return err instanceof KeyporterError ? err.message : `${otherwise} See the gateway's log.`;
  }
}
