import { KeyporterError } from '../../contract/errors.ts';
import type { Plan, ProcedureStep, Sending, Target } from '../../contract/procedure.ts';
import type { Step } from '../../contract/steps.ts';
import { type TriedWrite, UNSEEN_ANSWER, type WireRequest, type WriteScript } from '../../contract/traffic.ts';
import { excerpt } from '../view/control-text.ts';
import type { PageSnapshot } from '../view/snapshot.ts';
import type { StepContext } from '../view/step-context.ts';
import type { StepGuide } from '../view/view.ts';
import { confirms } from './confirmations.ts';
import { alarmsIn, newTexts, withAnyNumbers, ZERO } from './news.ts';
import { ANY, isAt, isSentAs, placeOf } from './routes.ts';
import { findTarget, TEXT, targetInWords } from './targets.ts';
import { filled, filledAddress, isInsideWords, type Values } from './templates.ts';
import { ENTERING } from './trail.ts';

/** For what a page does a moment after it has come to rest. */
const PATIENCE_MS = { page: 3000, write: 10_000, answer: 30_000 };
const POLL_MS = 100;
const LONGEST_ALARM = 200;

interface Expectation {
  sending: Sending;
  /** The place of its step. */
  place: number;
  tries: TriedWrite[];
}

/** One time through a plan. It says what each step is to find, and lets each write go only as often as it went before. */
export class Replay implements WriteScript {
  readonly plan: Plan;
  isGranted = false;
  /** The place of the step that is being taken, or was last. */
  place = 0;
  /** The page before the last step that sends something. */
  beforeWrite: PageSnapshot | undefined;
  readonly #values: Values;
  readonly #origin: string;
  readonly #expected: Expectation[];
  /** The arguments that were typed, by the ref of their field. */
  readonly #typed = new Map<string | undefined, string>();
  #seen: PageSnapshot | undefined;
  /** The step has found its page and its element, so its writes may go. */
  #isUnderWay = true;

  constructor(plan: Plan, values: Values, origin: string) {
    this.plan = plan;
    this.#values = values;
    this.#origin = origin;
    this.#expected = plan.steps.flatMap(({ sends = [] }, place) =>
      sends.map((sending) => ({ sending, place, tries: [] })),
    );
  }

  get address(): string {
    return new URL(filledAddress(this.plan.steps[0]?.text ?? '', this.#values), this.#origin).href;
  }

  /** The writes that the steps were for, and what has become of them. */
  get fates(): ReturnType<TriedWrite['fate']>[] {
    return this.#expected.flatMap(({ sending, tries }) => (sending.optional ? [] : tries.map(({ fate }) => fate())));
  }

  /** Notes on the writes that went less often than when they were recorded. The page may have had less to do. */
  get shortfalls(): string[] {
    return this.#expected.flatMap(({ sending: { request, times = 1, optional }, tries, place }) =>
      optional || tries.length >= times
        ? []
        : `Step ${place + 1} sent ${tries.length} of the ${times} ${filled(request, this.#values)} that it sent when it was saved. Check that none is missing.`,
    );
  }

  /** @example 'step 3 of 5 (click button "Save")' */
  get stepInWords(): string {
    const { steps } = this.plan;
    const { action, target } = steps[this.place] as ProcedureStep;
    return `step ${this.place + 1} of ${steps.length} (${action}${target ? ` ${targetInWords(target, this.#values)}` : ''})`;
  }

  expects(request: WireRequest): boolean {
    return this.#expectationOf(request) !== undefined;
  }

  note(write: TriedWrite): void {
    this.#expectationOf(write.request)?.tries.push(write);
  }

  /** The steps that are left. The first only checks what the last one has brought about. */
  rest(): { steps: Step[]; guide: StepGuide } {
    const from = this.place;
    const steps = this.plan.steps.slice(from).map((step, at) => (at === 0 ? LOOK : this.#stepOf(step)));
    const guide: StepGuide = {
      before: (context, at) => (at === 0 ? Promise.resolve(LOOK) : this.#prepare(context, from + at)),
      after: (context) => this.#check(context),
    };
    return { steps, guide };
  }

  #stepOf({ action, text, old, modifiers, gone }: ProcedureStep): Step {
    const fill = (template?: string): string | undefined => template && filled(template, this.#values);
    return { action: action as Step['action'], text: fill(text), old: fill(old), modifiers, gone };
  }

  async #prepare(context: StepContext, place: number): Promise<Step> {
    const planned = this.plan.steps[place] as ProcedureStep;
    const { action, page, target, to, sends } = planned;
    this.place = place;
    this.#isUnderWay = false;
    await this.#ensureAt(context, page);
    const refOf = (wanted: Target): Promise<string> | string =>
      wanted.role === TEXT || action === 'wait'
        ? filled(wanted.name ?? '', this.#values)
        : this.#locate(context, wanted);
    const step = {
      ...this.#stepOf(planned),
      ref: target && (await refOf(target)),
      ...(to && { text: await refOf(to) }),
    };
    const isSeen = (target && target.role !== TEXT) || context.tab.dialogs.open;
    if (sends) this.beforeWrite = isSeen ? this.#seen : await context.snapshot();
    if (sends) this.#ensureNotCompleted(context);
    if (ENTERING.has(action)) this.#typed.delete(step.ref);
    if (action === 'type' && step.text && step.text !== planned.text) this.#typed.set(step.ref, step.text);
    this.#isUnderWay = true;
    return step;
  }

  /** A list of suggestions may have made "Joanna Roth" of "Anna Roth", or 1170 of 117. */
  #ensureNotCompleted({ options }: StepContext): void {
    for (const { ref, control } of this.beforeWrite?.frames.flatMap(({ controls }) => controls) ?? []) {
      const [typed, held = ''] = [this.#typed.get(ref), control.value];
      if (typed && isInsideWords(typed, held))
        throw stopped(
          `The page has made ${excerpt(options.redactor.field(control.field ?? '', held))} of ${excerpt(typed)}, which may be another record.`,
        );
    }
  }

  async #locate(context: StepContext, target: Target): Promise<string> {
    let count = 0;
    const ref = await until(context, PATIENCE_MS.page, async () => {
      this.#seen = await context.snapshot();
      const found = await findTarget(target, this.#values, this.#seen, context.options.redactor);
      count = found.length;
      return count === 1 ? found[0]?.ref : undefined;
    });
    if (ref) return ref;
    throw stopped(count === 0 ? 'The page has no such element.' : `${count} elements fit, so none was chosen.`);
  }

  async #ensureAt(context: StepContext, page: string | undefined): Promise<void> {
    if (page === undefined) return;
    const here = (): string => this.#placeOf(context);
    if (!(await until(context, PATIENCE_MS.page, async () => isAt(page, this.#values, here()))))
      throw stopped(`The browser is at ${here()} , and should be at ${filled(page, this.#values)} .`);
  }

  async #check(context: StepContext): Promise<void> {
    const isLast = this.place === this.plan.steps.length - 1;
    const due = this.#expected.filter(({ sending, place }) => !sending.optional && place === this.place);
    for (const { sending, tries } of due) {
      const name = filled(sending.request, this.#values);
      if (!(await until(context, PATIENCE_MS.write, async () => tries.length > 0)))
        throw stopped(`The page did not send ${name} . It may say why.`);
      await until(context, PATIENCE_MS.answer, async () => tries.every(({ fate }) => isSettled(fate())));
      for (const { fate } of tries) ensureTaken(name, sending, fate());
    }
    if (context.tab.status >= 400) throw stopped(`The site gave an error page, with HTTP ${context.tab.status}.`);
    if (due.length > 0 && this.place > 0) await this.#ensureNotRefused(context);
    if (!isLast) return;
    if (context.tab.dialogs.open) throw stopped('The page has a further question.');
    const { page, shows = [] } = this.plan.ends ?? {};
    await this.#ensureAt(context, page);
    const wanted = shows.map((text) => withAnyNumbers(filled(text, this.#values)));
    const isShown = async (): Promise<boolean> =>
      newTexts(this.beforeWrite, await context.snapshot()).some((text) => wanted.includes(withAnyNumbers(text)));
    if (shows.length > 0 && !(await until(context, PATIENCE_MS.page, isShown)))
      throw stopped(
        `The page does not show ${excerpt(filled(shows[0] ?? '', this.#values))}, as it did when this worked.`,
      );
  }

  /** Most sites answer a write that they refuse as they do one that they take, and say so only on the page. */
  async #ensureNotRefused(context: StepContext): Promise<void> {
    const { says = [], despite = [], page: from } = this.plan.steps[this.place] as ProcedureStep;
    if (context.tab.dialogs.open) return;
    // "0 failed" is not "1 failed".
    const shapeOf = (text: string): string => withAnyNumbers(text.split(ZERO).join('no'));
    const usual = despite.map((text) => shapeOf(filled(text, this.#values)));
    const isConfirmed = async (): Promise<boolean> => {
      const now = await context.snapshot();
      const isSaid = says.length > 0 && confirms(this.beforeWrite, now, says, this.#values);
      const alarm = alarmsIn(this.beforeWrite, now, Object.values(this.#values)).find(({ text, isSure }) =>
        isSure ? !usual.includes(shapeOf(text)) : usual.length === 0 && !isSaid,
      );
      if (alarm)
        throw stopped(`The page says ${excerpt(alarm.text, LONGEST_ALARM)}, which it did not when this worked.`);
      return isSaid || says.length === 0;
    };
    if (!(await until(context, PATIENCE_MS.page, isConfirmed)))
      throw stopped(
        `The page does not say ${excerpt(filled(says[0] ?? '', this.#values))}, as it did when this worked.`,
      );
    // `/customers/new` fits `/customers/{id}`.
    const to = (this.plan.steps[this.place + 1] ?? this.plan.ends)?.page;
    const isStill = (): boolean => !!from && !from.includes(ANY) && isAt(from, this.#values, this.#placeOf(context));
    if (to?.includes(ANY) && !(await until(context, PATIENCE_MS.page, async () => !isStill())))
      throw stopped(`The browser is still at ${this.#placeOf(context)} , which it had left when this worked.`);
  }

  #placeOf({ options, tab }: StepContext): string {
    return placeOf(new URL(options.redactor.url(tab.url)), this.#origin);
  }

  #expectationOf(request: WireRequest): Expectation | undefined {
    const latest = this.#isUnderWay ? this.place : this.place - 1;
    return this.#expected.findLast(
      ({ sending, place, tries }) =>
        (place === latest || (place < latest && sending.optional)) &&
        tries.length < (sending.times ?? 1) &&
        isSentAs(sending, this.#values, request, this.#origin),
    );
  }
}

const LOOK: Step = { action: 'wait' };

function stopped(cause: string): KeyporterError {
  return new KeyporterError('procedure_stopped', cause);
}

function isSettled({ state, status }: ReturnType<TriedWrite['fate']>): boolean {
  return state !== 'sent' || status !== undefined;
}

function ensureTaken(name: string, { answer }: Sending, { state, status }: ReturnType<TriedWrite['fate']>): void {
  if (state !== 'sent') throw stopped(`${name} was not sent.`);
  if (status === UNSEEN_ANSWER) return;
  if (!status) throw stopped(`${name} got no answer.`);
  const classOf = (code: number): number => Math.floor(code / 100);
  if (status >= 400 || (answer && status >= 200 && classOf(status) !== classOf(answer)))
    throw stopped(`The site answered ${status} to ${name}${answer ? `, and ${answer} when this worked` : ''}.`);
}

async function until<T>(context: StepContext, withinMs: number, look: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + withinMs;
  for (;;) {
    const found = await look();
    if (found || performance.now() > deadline) return found;
    await context.pause(POLL_MS);
  }
}
