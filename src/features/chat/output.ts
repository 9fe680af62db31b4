import pLimit from 'p-limit';
import type { ChatReply, Draft, Said, ToolStep } from '../../contract/api/conversations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { RowKey } from '../../core/store/tables.ts';
import { isObject } from '../../engines/readable/formats/json-value.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { ToolOutput } from '../../tools/tool.ts';
import { followWaits } from '../runner/waits.ts';
import { addEntry, putWhole } from './entries.ts';
import { INSTEAD_OF_ASKING, settledPart, withoutSecretQuestions } from './secrets/questions.ts';
import type { ChatStore } from './tables.ts';

/** Each draft is a write to the store. */
const DRAFT_MS = 120;
const LONGEST_SUBJECT = 2000;
/** A wait for the model is shown as the step under way, and is not kept. */
const WAITING = 'waiting';

/** The one way by which a turn reaches the person: masked, in order, and with nothing after the reply. */
export class TurnOutput {
  readonly #store: ChatStore;
  readonly #place: RowKey;
  readonly #run: Run;
  readonly #inOrder = pLimit(1);
  #draft: Draft = { text: '', step: null };
  #pause: NodeJS.Timeout | undefined;
  #underWay: ToolStep | undefined;
  #isOver = false;

  constructor(store: ChatStore, place: RowKey, run: Run) {
    this.#store = store;
    this.#place = place;
    this.#run = run;
    followWaits(run, (subject) => this.#show({ ...this.#draft, step: subject ? { tool: WAITING, subject } : null }));
  }

  /** The model's words so far. */
  hear(text: string): void {
    this.#show({ text, step: null });
  }

  /** Shows a tool call while it is made, and keeps it as a step. */
  async step(tool: string, input: unknown, call: () => Promise<ToolOutput>): Promise<ToolOutput> {
    const text = this.#fitToShow(this.#draft.text);
    this.#draft = { text: '', step: null };
    if (text) await this.add({ kind: 'text', text });
    const step: ToolStep = { tool: tool.slice(0, 100), subject: this.#subjectOf(input) };
    this.#show({ text: '', step });
    this.#underWay = step;
    let error: string | null = null;
    try {
      return await call();
    } catch (failure) {
      error = failure instanceof KeyporterError ? failure.code : 'internal';
      throw failure;
    } finally {
      this.#underWay = undefined;
      if (!this.#isOver) this.#draft = { text: '', step: null };
      await this.add({ kind: 'tool', ...step, error });
    }
  }

  async add(said: Said): Promise<void> {
    if (this.#isOver) return;
    await this.#inOrder(() => addEntry(this.#store, this.#place, said));
    if (this.#draft.step) this.#show(this.#draft);
  }

  /** Ends the turn. One that failed keeps what had been shown of its text, and a step that may have changed a site. */
  async reply(to: number, answer: string | undefined, problem: ChatReply['problem']): Promise<void> {
    const text = this.#fitToShow(answer ?? settledPart(this.#draft.text));
    const error = problem?.code === 'run_cancelled' ? problem.code : 'run_interrupted';
    const cutOff = this.#underWay && this.add({ kind: 'tool', ...this.#underWay, error });
    this.#isOver = true;
    clearTimeout(this.#pause);
    await cutOff;
    await this.#inOrder(() => addEntry(this.#store, this.#place, { kind: 'reply', to, text, problem }));
  }

  #show(draft: Draft): void {
    this.#draft = draft;
    this.#pause ??= setTimeout(() => {
      this.#pause = undefined;
      // A draft that is lost is made up for by the next one, or by the reply.
      this.#inOrder(() => this.#writeDraft()).catch(() => undefined);
    }, DRAFT_MS);
  }

  async #writeDraft(): Promise<void> {
    if (this.#isOver) return;
    const draft = { ...this.#draft, text: this.#fitToShow(settledPart(this.#draft.text)) };
    await putWhole(this.#store, 'conversationDrafts', this.#place, draft);
    this.#store.signals.notify(this.#place.id);
  }

  #fitToShow(text: string): string {
    const notice = INSTEAD_OF_ASKING[this.#run.caller.memberId ? 'member' : 'visitor'];
    return withoutSecretQuestions(this.#run.mask.secrets(text), notice).trim();
  }

  #subjectOf(input: unknown): string | null {
    const subject = isObject(input) && (input.url ?? (Array.isArray(input.urls) ? input.urls[0] : input.site));
    return typeof subject === 'string' ? this.#run.mask.secrets(subject).slice(0, LONGEST_SUBJECT) : null;
  }
}
