import { newId } from '../../contract/ids.ts';
import { unwantedRuns } from '../../tools/runs/records.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { Workshop } from '../runner/equip.ts';
import { runCancelled, runInterrupted } from '../runner/run-list.ts';
import { answer } from './answer.ts';
import { addEntry, openPositions } from './entries.ts';
import { deleteOldConversations, updateConversation } from './records.ts';
import type { ConversationRow } from './tables.ts';
import { HOLD_MS, heldBy, holdConversation, releaseHold, renewHolds, takeResumable, unanswered } from './waiting.ts';

const LOOK_MS = 500;
/** A node that has no conversation looks only for what a stopped node left. */
const IDLE_LOOK_MS = 5000;
const SWEEP_MS = 3_600_000;
const RUN_IDLE_MS = 30 * 60_000;
const TURNS_AT_ONCE = 200;
const RUNS_KEPT = 1000;

/**
 * Takes the turns of conversations on this node. A conversation's browser lives in one node's memory, so that node
 * holds the conversation between turns, and no queue hands its messages to another.
 */
export class Host {
  isClosing = false;
  readonly #shop: Workshop;
  readonly #holder = newId('holder');
  /** These three are by conversation. */
  readonly #runs = new Map<string, Run>();
  readonly #working = new Map<string, Promise<void>>();
  readonly #turns = new Map<string, { position: number; stop: AbortController }>();
  readonly #timers: NodeJS.Timeout[];
  #looking: Promise<void> | undefined;

  constructor(shop: Workshop) {
    this.#shop = shop;
    const { db } = shop.access;
    const every = (ms: number, chore: () => Promise<void> | false): NodeJS.Timeout =>
      setInterval(() => Promise.resolve(chore()).catch(this.#logFailure), ms).unref();
    const heldIds = (): string[] => [...this.#runs.keys()];
    this.#timers = [
      every(LOOK_MS, () => this.#runs.size > 0 && this.#lookOnce()),
      every(IDLE_LOOK_MS, () => this.#lookOnce()),
      every(HOLD_MS / 3, () => this.#runs.size > 0 && renewHolds(db, this.#holder, heldIds())),
      every(SWEEP_MS, () => deleteOldConversations(db)),
    ];
    deleteOldConversations(db)
      .then(() => this.#lookOnce())
      .catch(this.#logFailure);
  }

  /** Starts on a conversation's unanswered messages. If this node cannot now, a later look finds them. */
  attend(id: string): void {
    if (this.#working.size < TURNS_AT_ONCE) this.#alone(id, () => this.#answerAll(id));
  }

  stop(id: string, position: number | null): void {
    const turn = this.#turns.get(id);
    if (turn?.position === position) turn.stop.abort(runCancelled());
  }

  async close(): Promise<void> {
    this.isClosing = true;
    for (const timer of this.#timers) clearInterval(timer);
    for (const { stop } of this.#turns.values()) stop.abort(runInterrupted());
    await Promise.allSettled([this.#looking, ...this.#working.values()]);
    for (const id of this.#runs.keys()) await this.#letGo(id);
  }

  #alone(id: string, work: () => Promise<void>): void {
    if (this.isClosing || this.#working.has(id)) return;
    const working = work().catch(this.#logFailure);
    this.#working.set(
      id,
      working.finally(() => this.#working.delete(id)),
    );
  }

  async #answerAll(id: string): Promise<void> {
    const { db } = this.#shop.access;
    while (!this.isClosing) {
      const conversation = await holdConversation(db, id, this.#holder);
      const [position] = conversation ? await openPositions(db, id) : [];
      if (!conversation) return;
      if (position === undefined) return this.#runs.has(id) ? undefined : this.#letGo(id);
      const run = await this.#runOf(conversation);
      if (this.isClosing) return;
      const stop = new AbortController();
      // A turn that a killed node began is not taken again, as it may have acted on a site.
      if (conversation.turn === position) stop.abort(runInterrupted());
      this.#turns.set(id, { position, stop });
      this.stop(id, conversation.stopped);
      await updateConversation(db, id, { turn: position, runId: run.id });
      await answer(this.#shop, { conversation, run, position, signal: stop.signal }).finally(() =>
        this.#turns.delete(id),
      );
    }
  }

  async #runOf({ id, workspaceId, agentId, memberId, channel, runId }: ConversationRow): Promise<Run> {
    const { access, runs } = this.#shop;
    const kept = this.#runs.get(id);
    if (kept?.id === runId && (await unwantedRuns(access.db, [kept.id])).length === 0) return kept;
    if (kept) await runs.end(kept, 'cancelled');
    const agents = access.db.selectFrom('agents').select(['id', 'name']);
    const agent = await agents.where('id', '=', agentId).executeTakeFirstOrThrow();
    const origin = { tokenId: null, label: 'Conversation', builtIn: true, conversation: { id, channel } };
    const run = await runs.start({ workspaceId, agent, memberId, ...origin });
    this.#runs.set(id, run);
    return run;
  }

  #lookOnce(): Promise<void> {
    if (this.isClosing) return Promise.resolve();
    this.#looking ??= this.#look().finally(() => {
      this.#looking = undefined;
    });
    return this.#looking;
  }

  /** Catches up with what other nodes have written. */
  async #look(): Promise<void> {
    const { access } = this.#shop;
    for (const conversation of await takeResumable(access.db)) await addEntry(access, conversation, { kind: 'resume' });
    for (const id of await unanswered(access.db, this.#holder)) this.attend(id);
    const runs = [...this.#runs];
    if (runs.length === 0) return;
    const runIds = runs.map(([, run]) => run.id);
    const unwanted = new Set(await unwantedRuns(access.db, runIds));
    const held = new Map((await heldBy(access.db, this.#holder)).map(({ id, stopped }) => [id, stopped]));
    for (const [index, [id, run]] of runs.entries()) {
      if (this.#runs.get(id) !== run) continue;
      const isOver = unwanted.has(run.id) || !held.has(id);
      this.stop(id, (isOver ? this.#turns.get(id)?.position : held.get(id)) ?? null);
      if (isOver || run.idleMs > RUN_IDLE_MS || index < runs.length - RUNS_KEPT) this.#alone(id, () => this.#letGo(id));
    }
  }

  async #letGo(id: string): Promise<void> {
    const run = this.#runs.get(id);
    this.#runs.delete(id);
    if (run) await this.#shop.runs.end(run);
    await releaseHold(this.#shop.access.db, id, this.#holder);
  }

  readonly #logFailure = (error: unknown): void => {
    if (!this.isClosing) this.#shop.access.log.error({ err: error }, 'attending to conversations failed');
  };
}
