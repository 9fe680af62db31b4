import { setMaxListeners } from 'node:events';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import type { Access } from '../../core/core.ts';
import type { Conversations } from '../chat/conversations.ts';
import { answer, type Desk, NOTICES } from './answer.ts';
import {
  CLAIM_MS,
  claimNext,
  dropMessage,
  dropOldReceipts,
  type Incoming,
  noteProgress,
  receive,
  unattendedThreads,
} from './messages.ts';
import type { Fetch, Messenger } from './messenger.ts';
import { noteProblem, openChannel } from './records.ts';
import type { ChannelMessageRow, ChannelRow } from './tables.ts';

const SWEEP_MS = 15_000;

/**
 * Carries messages from Slack and WhatsApp to conversations, and the replies back. A message is stored before it is
 * acknowledged, and any node takes over one whose node has stopped.
 */
export class Relay {
  readonly #access: Access;
  readonly #fetch: Fetch;
  readonly #desk: Desk;
  readonly #closing = new AbortController();
  readonly #working = new Set<Promise<void>>();
  readonly #sweeping = setInterval(() => this.#track(this.#sweep()), SWEEP_MS).unref();

  constructor({ access, fetch }: { access: Access; fetch: Fetch }, conversations: Conversations) {
    this.#access = access;
    this.#fetch = fetch;
    this.#desk = { db: access.db, conversations, signal: this.#closing.signal };
    setMaxListeners(0, this.#closing.signal);
    this.#track(this.#sweep());
  }

  /** Answers a service's webhook request, without waiting for the agent. */
  async take(channelId: string, request: Request, body = ''): Promise<Response> {
    const channel = await openChannel(this.#access.db, channelId);
    if (!channel || channel.kind === 'widget') {
      throw new KeyporterError('not_found', 'There is no such channel, or it is off. See `keyporter channel ls`.');
    }
    const { messages, reply } = await (await this.#connect(channel)).read(request, body);
    for (const message of messages) {
      const thread = await receive(this.#access, channel, message);
      if (thread) this.#track(this.#attend(thread));
    }
    return new Response(reply, { headers: { 'content-type': 'text/plain', 'x-content-type-options': 'nosniff' } });
  }

  /** Messages that are not yet answered stay stored, for the next start or another node. */
  async close(): Promise<void> {
    clearInterval(this.#sweeping);
    this.#closing.abort();
    await Promise.all(this.#working);
  }

  /** The adapters are large, so each is loaded when its first request comes. */
  async #connect(channel: ChannelRow): Promise<Messenger> {
    const open =
      channel.kind === 'slack' ? (await import('./slack.ts')).slack : (await import('./whatsapp.ts')).whatsApp;
    return open(await this.#access.keyring.unseal<never>('channels', channel), this.#fetch, this.#closing.signal);
  }

  #track(work: Promise<void>): void {
    const tracked = work
      .catch((err: unknown) => {
        if (!this.#closing.signal.aborted) this.#access.log.error({ err }, 'relaying a message failed');
      })
      .finally(() => this.#working.delete(tracked));
    this.#working.add(tracked);
  }

  async #sweep(): Promise<void> {
    await dropOldReceipts(this.#access.db);
    for (const thread of await unattendedThreads(this.#access.db)) this.#track(this.#attend(thread));
  }

  async #attend(thread: string): Promise<void> {
    const { db } = this.#access;
    while (!this.#closing.signal.aborted) {
      const row = await claimNext(db, thread);
      if (!row) return;
      const renew = (): void => this.#track(noteProgress(db, row.id, { claimedUntil: timestamp(CLAIM_MS) }));
      const renewing = setInterval(renew, CLAIM_MS / 3);
      try {
        await this.#relay(row);
        await dropMessage(db, row.id);
      } finally {
        clearInterval(renewing);
        await noteProgress(db, row.id, { claimedUntil: null });
      }
    }
  }

  async #relay(row: ChannelMessageRow): Promise<void> {
    const { db, keyring } = this.#access;
    const asked = await openChannel(db, row.channelId);
    if (!asked) return;
    const message = (await keyring.unseal<Incoming>('channelMessages', row)).reveal();
    let problem: string | null = null;
    const fail = (error: unknown): string => {
      problem = this.#explain(error);
      return NOTICES.unavailable;
    };
    const text = row.excess ? NOTICES.excess : await answer(this.#desk, asked, message).catch(fail);
    // It may have been switched off, or given new credentials, while the agent worked.
    const channel = await openChannel(db, row.channelId);
    if (!channel) return;
    await this.#post(channel, row, message, text).catch(fail);
    await noteProblem(db, channel, problem);
  }

  async #post(channel: ChannelRow, { id, posted }: ChannelMessageRow, to: Incoming, text: string): Promise<void> {
    const messenger = await this.#connect(channel);
    for (const [index, part] of messenger.format(text).entries()) {
      if (index < posted) continue;
      await messenger.post(to, part);
      await noteProgress(this.#access.db, id, { posted: index + 1 });
    }
  }

  /** For the channel's admins. A failure that comes of stopping is passed on, so that the message is kept. */
  #explain(err: unknown): string {
    this.#closing.signal.throwIfAborted();
    this.#access.log.warn({ err }, 'a channel could not answer');
    return err instanceof KeyporterError ? err.message : "A reply could not be delivered. See the gateway's log.";
  }
}
