import { deleteRows } from '../../core/store/database.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { RunInbox } from '../../tools/tool.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';
import { ensureAddress, type Holder } from './addresses.ts';
import { takeMail } from './mailbox.ts';
import type { MailStore } from './tables.ts';

const UNREAD_RECORDED = 20;

/** The inboxes of this node's runs. A run gets one when it first asks. */
export class Inboxes {
  readonly domain: string;
  readonly #store: MailStore;
  readonly #open = new WeakMap<Run, Promise<RunInbox>>();
  readonly #transcripts: Transcripts;

  /** @param transcripts Gets every message of a run: when it is taken, or else when the run ends. */
  constructor(store: MailStore, transcripts: Transcripts, domain: string) {
    this.#store = store;
    this.#transcripts = transcripts;
    this.domain = domain;
  }

  /** @param holder At the first call, whose inbox the run is to use in place of one that ends with it. */
  of(run: Run, holder: Holder = { id: run.id, workspaceId: run.caller.workspaceId, runId: run.id }): Promise<RunInbox> {
    const inbox = this.#open.get(run) ?? this.#openFor(run, holder);
    this.#open.set(run, inbox);
    inbox.catch(() => this.#open.delete(run));
    return inbox;
  }

  async #openFor(run: Run, holder: Holder): Promise<RunInbox> {
    const address = await ensureAddress(this.#store, holder, this.domain);
    run.mask.details.push({ kind: 'email', value: address });
    const inbox: RunInbox = {
      address,
      next: async (waiting) => {
        const mail = await takeMail(this.#store, holder.id, waiting);
        if (!mail) return undefined;
        inbox.latest = mail;
        run.mask.noteMail(mail);
        this.#transcripts.add(run, { kind: 'mail', from: mail.from, subject: mail.subject, text: mail.text });
        return mail;
      },
    };
    if (holder.id === run.id) run.onEnd(() => this.#empty(run, inbox));
    return inbox;
  }

  async #empty(run: Run, inbox: RunInbox): Promise<void> {
    let unread = 0;
    while (unread < UNREAD_RECORDED && (await inbox.next({ timeoutMs: 0 }))) unread++;
    await deleteRows(this.#store.db, 'inboxes', { id: run.id });
    await this.#transcripts.flush(run.id);
  }
}
