import type { Mail } from '../../contract/api/mail.ts';
import type { Access } from '../../core/core.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';
import { ensureAddress, type Holder, removeInbox } from './addresses.ts';
import { sweepMail, takeMail, type Waiting } from './mailbox.ts';

const SWEEP_MS = 10 * 60_000;
const UNREAD_RECORDED = 20;

/** One run's inbox. A persistent persona's runs share theirs. */
export interface RunInbox {
  address: string;
  /** The message that `next` gave last. */
  latest?: Mail;
  /** Waits for the oldest message that the run has not been given yet. */
  next(waiting: Waiting): Promise<Mail | undefined>;
}

/** The inboxes of this node's runs. A run gets one when it first asks. */
export class Inboxes {
  readonly domain: string;
  readonly #access: Access;
  readonly #open = new WeakMap<Run, Promise<RunInbox>>();
  readonly #sweeper: NodeJS.Timeout;

  constructor(access: Access, { inboxDomain }: { inboxDomain: string }) {
    this.#access = access;
    this.domain = inboxDomain;
    const logFailure = (error: unknown): void => access.log.error({ err: error }, 'deleting old mail failed');
    this.#sweeper = setInterval(() => sweepMail(access.db).catch(logFailure), SWEEP_MS).unref();
  }

  /** @param transcripts Gets every message of the run: when it is taken, or else when the run ends. */
  of(run: Run, transcripts: Transcripts): Promise<RunInbox> {
    const inbox = this.#open.get(run) ?? this.#openFor(run, transcripts);
    this.#open.set(run, inbox);
    inbox.catch(() => this.#open.delete(run));
    return inbox;
  }

  close(): void {
    clearInterval(this.#sweeper);
  }

  async #openFor(run: Run, transcripts: Transcripts): Promise<RunInbox> {
    const holder = holderOf(run);
    const address = await ensureAddress(this.#access, holder, this.domain);
    run.details.push({ kind: 'email', value: address });
    const inbox: RunInbox = {
      address,
      next: async (waiting) => {
        const mail = await takeMail(this.#access, holder.id, waiting);
        if (!mail) return undefined;
        inbox.latest = mail;
        transcripts.add(run, { kind: 'mail', from: mail.from, subject: mail.subject, text: mail.text });
        return mail;
      },
    };
    if (holder.id === run.id) run.onEnd(() => this.#empty(run, inbox, transcripts));
    return inbox;
  }

  async #empty(run: Run, inbox: RunInbox, transcripts: Transcripts): Promise<void> {
    let unread = 0;
    while (unread < UNREAD_RECORDED && (await inbox.next({ timeoutMs: 0 }))) unread++;
    await removeInbox(this.#access.db, run.id);
    await transcripts.flush(run.id);
  }
}

function holderOf({ id, persona, caller: { workspaceId } }: Run): Holder {
  return persona?.persistent ? { id: persona.id, workspaceId, personaId: persona.id } : { id, workspaceId, runId: id };
}
