import { KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import type { Claim } from '../../core/store/claims.ts';
import { type Database, getRow, idList } from '../../core/store/database.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import { unwantedRuns } from '../../tools/runs/records.ts';
import type { Run } from '../../tools/runs/run.ts';
import { runCancelled, runInterrupted } from '../runner/run-list.ts';
import { judgeAdding, noCardsHere } from './adding-rules.ts';
import { answer } from './answer.ts';
import { addEntry, lastMessageAt, openPositions } from './entries.ts';
import type { ChatParts } from './parts.ts';
import { deleteOldConversations, readConversation, updateConversation } from './records.ts';
import type { ConversationRow } from './tables.ts';
import { addingTermsOf, listedFor } from './website-access.ts';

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
export class Turns {
  isClosing = false;
  readonly #parts: ChatParts;
  /** These four are by conversation. */
  readonly #claims = new Map<string, Claim>();
  readonly #runs = new Map<string, Run>();
  readonly #working = new Map<string, Promise<void>>();
  readonly #turns = new Map<string, { position: number; stop: AbortController }>();
  readonly #timers: Timer[];
  #looking: Promise<void> | undefined;

  constructor(parts: ChatParts) {
    this.#parts = parts;
    const { db, log } = parts;
    this.#timers = [
      repeat(log, 'following conversations', LOOK_MS, () => this.#runs.size > 0 && this.#lookOnce()),
      repeat(log, 'taking up conversations', IDLE_LOOK_MS, () => this.#lookOnce(), 0),
      repeat(log, 'deleting old conversations', SWEEP_MS, () => deleteOldConversations(db), 0),
    ];
  }

  /** Starts on a conversation's unanswered messages. If this node cannot now, a later look finds them. */
  attend(id: string): void {
    if (this.#working.size < TURNS_AT_ONCE)
      this.#alone(id, () => this.#answerAll(id).finally(() => this.#runs.has(id) || this.#letGo(id)));
  }

  stop(id: string, position: number | null): void {
    const turn = this.#turns.get(id);
    if (turn?.position === position) turn.stop.abort(runCancelled());
  }

  async close(): Promise<void> {
    this.isClosing = true;
    for (const { stop } of this.#turns.values()) stop.abort(runInterrupted());
    await Promise.allSettled([...this.#timers.map((timer) => timer.close()), ...this.#working.values()]);
    for (const id of this.#runs.keys()) await this.#letGo(id);
  }

  #alone(id: string, work: () => Promise<void>): void {
    if (this.isClosing || this.#working.has(id)) return;
    const working = work()
      .catch((err: unknown) => {
        if (!this.isClosing) this.#parts.log.error({ err }, 'attending to conversations failed');
      })
      .finally(() => this.#working.delete(id));
    this.#working.set(id, working);
  }

  async #answerAll(id: string): Promise<void> {
    const { db, claims } = this.#parts;
    const claim = this.#claims.get(id) ?? (await claims.take(id));
    if (!claim) return;
    this.#claims.set(id, claim);
    while (!this.isClosing) {
      const conversation = await readConversation(db, id);
      if (!conversation || claim.lost.aborted) return this.#letGo(id);
      const [position] = await openPositions(db, id);
      if (position === undefined) return;
      const run = await this.#runOf(conversation);
      if (this.isClosing) return;
      const stop = new AbortController();
      // A turn that a killed node began is not taken again, as it may have acted on a site.
      if (conversation.turn === position) stop.abort(runInterrupted());
      this.#turns.set(id, { position, stop });
      this.stop(id, conversation.stopped);
      await updateConversation(db, id, { turn: position, runId: run.id });
      const signal = AbortSignal.any([stop.signal, claim.lost]);
      await answer(this.#parts, { conversation, run, position, signal }).finally(() => this.#turns.delete(id));
    }
  }

  async #runOf(conversation: ConversationRow): Promise<Run> {
    const { id, workspaceId, agentId, memberId, channel, runId } = conversation;
    const { db } = this.#parts;
    const { runs } = this.#parts.runner.toolbox;
    const kept = this.#runs.get(id);
    if (kept?.id === runId && (await unwantedRuns(db, [kept.id])).length === 0) return kept;
    if (kept) await runs.end(kept, 'cancelled');
    const agent = await getRow(db, 'agents', { id: agentId });
    const run = await runs.start({
      ...{ workspaceId, memberId, agent, tokenId: null, label: 'Conversation', builtIn: true },
      narrow: async () => ({ listed: await listedFor(db, conversation) }),
      conversation: {
        id,
        wroteAt: () => lastMessageAt(db, id),
        noForms: channel === 'console' ? undefined : noCardsHere(),
        async judgeAdding(named) {
          const way = judgeAdding(await addingTermsOf(db, conversation), named);
          return way instanceof KeyporterError ? way : undefined;
        },
      },
    });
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
    const parts = this.#parts;
    for (const { requestId, ...conversation } of await takeResumable(parts.db))
      await addEntry(parts, conversation, { kind: 'resume', requestId });
    for (const id of await unanswered(parts)) this.attend(id);
    const runs = [...this.#runs];
    if (runs.length === 0) return;
    const runIds = runs.map(([, run]) => run.id);
    const unwanted = new Set(await unwantedRuns(parts.db, runIds));
    const ours = parts.db
      .selectFrom('conversations')
      .select(['id', 'stopped'])
      .where('id', 'in', idList(runs.map(([id]) => id)));
    const held = new Map((await ours.execute()).map(({ id, stopped }) => [id, stopped]));
    for (const [index, [id, run]] of runs.entries()) {
      if (this.#runs.get(id) !== run) continue;
      const isOver = unwanted.has(run.id) || !held.has(id) || this.#claims.get(id)?.lost.aborted;
      this.stop(id, (isOver ? this.#turns.get(id)?.position : held.get(id)) ?? null);
      if (isOver || run.idleMs > RUN_IDLE_MS || index < runs.length - RUNS_KEPT) this.#alone(id, () => this.#letGo(id));
    }
  }

  async #letGo(id: string): Promise<void> {
    const run = this.#runs.get(id);
    this.#runs.delete(id);
    const claim = this.#claims.get(id);
    this.#claims.delete(id);
    try {
      if (run) await this.#parts.runner.toolbox.runs.end(run);
    } finally {
      await claim?.release();
    }
  }
}

/** The conversations with an unanswered message that this node may take, longest waiting first. */
async function unanswered({ db, claims }: Core): Promise<string[]> {
  const rows = await db
    .selectFrom('conversations')
    .select('id')
    .where('id', 'in', db.selectFrom('conversationEntries').select('conversationId').where('open', '=', 1))
    .where('id', 'not in', claims.ofOthers())
    .orderBy('activeAt')
    .execute();
  return rows.map(({ id }) => id);
}

/** Takes the conversations whose request was granted while no turn waited for it. Each is given to one caller. */
async function takeResumable(db: Database): Promise<(ConversationRow & { requestId: string | undefined })[]> {
  const found = await db
    .selectFrom('conversations')
    .innerJoin('requests', 'requests.id', 'waitsFor')
    .select(['conversations.id', 'requests.id as requestId'])
    .where('waitsFor', '>', '')
    .where('turn', 'is', null)
    .where('requests.status', '=', 'done')
    .where((eb) => eb('requests.outcome', 'is', null).or('requests.outcome', 'not in', ['held', 'sending']))
    .execute();
  if (found.length === 0) return [];
  const ids = found.map(({ id }) => id);
  const taking = db.updateTable('conversations').set({ waitsFor: null }).where('id', 'in', idList(ids));
  const taken = await taking.where('waitsFor', 'is not', null).where('turn', 'is', null).returningAll().execute();
  return taken.map((row) => ({ ...row, requestId: found.find(({ id }) => id === row.id)?.requestId }));
}
