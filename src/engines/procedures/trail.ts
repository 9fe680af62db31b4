import { PROCEDURE_LIMITS } from '../../contract/procedure.ts';
import type { Step } from '../../contract/steps.ts';
import type { TriedWrite, WireRequest } from '../../contract/traffic.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { elementsIn, type ListedElement } from '../view/elements.ts';
import { inPage } from '../view/page-calls.ts';
import type { StepTarget } from '../view/refs.ts';
import type { PageSnapshot } from '../view/snapshot.ts';
import type { StepWitness } from '../view/step-watch.ts';
import { fieldsOf } from '../writes/fields.ts';
import { type SeenWrite, seenOf } from './routes.ts';
import { type Aim, aimAt } from './targets.ts';

export interface TrailWrite extends SeenWrite, Pick<TriedWrite, 'fate' | 'isParting'> {
  type: WireRequest['type'];
  /** The page sent it by itself, or after the step had ended. */
  isAside: boolean;
  /** If it came after the step's end, and may be the step's all the same: how long after. */
  lateMs?: number;
  /** Whether such a one holds the step's text. */
  hasText?: boolean;
}

/** A step that was taken. */
export interface Footstep {
  step: Omit<Step, 'action'> & { action: Step['action'] | 'open' };
  /** The masked address of the page that it was taken in. */
  url: string;
  /** By the ref or name that the step gave. A string is a text that is no control, and null what cannot be told. */
  aims: Map<string, Aim | string | null>;
  writes: TrailWrite[];
  /** The page as it was last seen before it, and before the next. */
  before: PageSnapshot | undefined;
  after?: PageSnapshot | undefined;
}

export const ENTERING = new Set(['type', 'append', 'replace', 'keys', 'select']);
const MOST_WRITES = 200;
const REF = /^@?(e\d+)$/;

/** What has been done in a site's pages since one of them was opened by its address. */
export class Trail implements StepWitness {
  siteId: string | undefined;
  steps: Footstep[] = [];
  /** Why these steps cannot become a procedure. */
  flaw: string | undefined;
  latest: PageSnapshot | undefined;
  #origin = '';
  #hasBegun = false;
  #current: (Footstep & { endedAt?: number }) | undefined;

  begin({ site, url, redactor }: Lease): void {
    this.siteId = site.id;
    this.#origin = new URL(site.url).origin;
    this.steps = [];
    this.flaw = this.latest = undefined;
    const text = redactor.url(url.href);
    this.beginStep({ action: 'open', text }, text);
    this.noteTaken();
  }

  spoil(why: string): void {
    this.flaw ??= why;
  }

  noteSnapshot(snapshot: PageSnapshot): void {
    this.latest = snapshot;
  }

  beginStep(step: Footstep['step'], url: string): void {
    // Every step waits for as long as a bare `wait` does.
    this.#hasBegun = step.action !== 'wait' || Boolean(step.ref || step.text);
    if (!this.#hasBegun) return;
    if (this.hasStrayWrite && step.action !== 'open') this.spoil('a step that failed has tried to send a write');
    this.#current = { step, url, aims: new Map(), writes: [], before: this.latest };
    const ref = step.action === 'wait' && step.ref?.trim();
    if (ref) this.#current.aims.set(ref, REF.test(ref) ? (this.#find(ref)?.name ?? null) : ref);
  }

  async noteTarget(target: StepTarget | undefined, given: string, redactor: Redactor): Promise<void> {
    const [current, snapshot] = [this.#current, this.latest];
    if (!current || !snapshot || this.flaw || current.aims.has(given)) return;
    const isIt = (element: ListedElement): boolean =>
      REF.test(given)
        ? element.ref === given
        : element.frame === target?.frame && element.address.id === target.address.id;
    const aim = await aimAt(snapshot, isIt, redactor, target && { address: target.address }).catch(() => undefined);
    current.aims.set(given, aim ?? (REF.test(given) ? null : given));
    // The next time the box may be the other way round, and a click would undo what is wanted.
    if (current.step.action !== 'click' || !target || !/checkbox|switch/.test(aim?.element.role ?? '')) return;
    const traits = await target.frame.call(inPage, 'inspect', target.address).catch(() => undefined);
    if (traits && 'checked' in traits && traits.checked !== undefined && !current.step.modifiers)
      current.step = { ...current.step, action: traits.checked ? 'uncheck' : 'check' };
  }

  noteTaken(): void {
    if (!this.#hasBegun) return;
    this.#hasBegun = false;
    const last = this.steps.at(-1);
    if (last) last.after = this.latest;
    if (this.steps.length >= PROCEDURE_LIMITS.steps) this.spoil(`there are over ${PROCEDURE_LIMITS.steps} steps`);
    else if (this.#current) this.steps.push(this.#current);
  }

  endStep(): void {
    if (this.#current) this.#current.endedAt ??= performance.now();
  }

  noteWrite({ request, isPrompted, isParting, fate }: TriedWrite): void {
    const current = this.#current;
    if (current?.writes.length === MOST_WRITES) this.spoil('the page keeps sending writes');
    if (!current || this.flaw) return;
    // What is posted as an address opens comes from its page, or from the one that is left.
    const { step, endedAt } = current;
    const isOwn = isPrompted && (step.action !== 'open' || request.method === 'GET');
    const { text } = step;
    const late = isOwn &&
      endedAt !== undefined && {
        lateMs: performance.now() - endedAt,
        hasText: !!text && fieldsOf(request).some(({ value }) => value.includes(text)),
      };
    const { type } = request;
    current.writes.push({
      ...seenOf(request, this.#origin),
      type,
      fate,
      isParting,
      ...late,
      isAside: !isOwn || !!late,
    });
  }

  get hasWritten(): boolean {
    return !!this.#current?.writes.some(({ isAside }) => !isAside);
  }

  get hasLastStepFailed(): boolean {
    return !!this.#current && !this.steps.includes(this.#current);
  }

  /** Whether a step that failed has sent something all the same. */
  get hasStrayWrite(): boolean {
    return this.hasLastStepFailed && this.hasWritten;
  }

  #find(ref: string): ListedElement | undefined {
    return this.latest && elementsIn(this.latest).find((element) => element.ref === ref.replace('@', ''));
  }
}
