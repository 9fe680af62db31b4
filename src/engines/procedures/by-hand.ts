import type { LiveInput } from '../../contract/api/requests.ts';
import type { Step } from '../../contract/steps.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Point } from '../chromium/frame.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Tab } from '../chromium/tab.ts';
import { elementsIn, type ListedElement } from '../view/elements.ts';
import { pressedAt, pressedByKey } from '../view/gestures.ts';
import type { Entered, Touched } from '../view/page/by-hand.ts';
import { inPage, unlessFrameFails } from '../view/page-calls.ts';
import { Refs } from '../view/refs.ts';
import { takeSnapshot } from '../view/snapshot.ts';
import type { StepWatch } from '../view/step-watch.ts';
import type { Pressed } from '../writes/pressed.ts';
import { Trail } from './trail.ts';

export interface RecordedPage {
  readonly lease: Lease;
  readonly browser: SiteBrowser;
  readonly gate: StepWatch;
}

/** The field that a person is in. */
interface Editing {
  element: ListedElement;
  entered: Entered;
  /** Begun with its first change, and kept up with its text. */
  step?: Step;
}

/** These change no field and press nothing. */
const MOVING_KEYS = /(?:^|\+)(?:Tab|Shift|Control|Alt|Meta|CapsLock|PageUp|PageDown)$/;
const DRAG_PX = 15;

/** Makes steps of what a person does in a live view: a click on an element, and all that was typed into a field. */
export class HandRecorder {
  readonly trail = new Trail();
  /** What went into fields for passwords and codes. */
  readonly secretSteps = new WeakSet<object>();
  readonly #page: RecordedPage;
  readonly #refs = new Refs();
  #editing: Editing | undefined;
  #pressed: { at: Point; step: Step | undefined } | undefined;
  #gestures = 0;

  constructor(page: RecordedPage) {
    this.#page = page;
  }

  /** Notes an input as `apply` delivers it. The input goes through whatever becomes of the note. */
  async record(input: LiveInput, apply: () => Promise<void>): Promise<void> {
    const lose = (): void => this.trail.spoil('the page changed under a click or a key');
    const isGesture = await this.#before(input).catch(lose);
    await apply();
    // What a button sets off comes when it is let go, and so does the choice from a list.
    const hasActed = 'phase' in input ? input.phase === 'up' : isGesture;
    if (input.type === 'key' || input.type === 'text' || hasActed) await this.#catchUp().catch(lose);
    if (hasActed) this.#endOnceAtRest();
  }

  /** Takes in what is still open, and gives the masked address at which the steps have ended. */
  async finish(): Promise<string> {
    await this.#catchUp();
    await this.#tab.settle();
    await this.#look();
    return this.#url;
  }

  get #tab(): Tab {
    return this.#page.browser.tab;
  }

  get #url(): string {
    return this.#page.lease.redactor.url(this.#tab.url);
  }

  /** Says whether a step has begun. */
  async #before(input: LiveInput): Promise<boolean> {
    if (input.type === 'open') {
      this.#editing = undefined;
      if (URL.canParse(input.url)) this.trail.begin({ ...this.#page.lease, url: new URL(input.url) });
      return true;
    }
    if (input.type === 'dialog')
      return this.#take({ action: input.accept ? 'accept' : 'dismiss', text: input.text || undefined });
    if (this.#tab.dialogs.open || this.trail.flaw) return false;
    if (input.type === 'back') return this.#take({ action: 'back' });
    if (input.type === 'key' || input.type === 'text')
      return this.#beforeKey(input.type === 'key' ? input.key : undefined);
    if (input.type !== 'mouse' && input.type !== 'touch') return false;
    if (input.phase === 'down') return this.#beforePress(input, input.type === 'mouse' && input.clicks === 2);
    const { at, step } = this.#pressed ?? {};
    const isFar = at && Math.hypot(input.x - at.x, input.y - at.y) > DRAG_PX;
    if (input.phase === 'up' && step && isFar) {
      // A finger that moves scrolls, and presses nothing.
      if (input.type === 'touch') this.trail.steps.pop();
      else this.trail.spoil('one of them drags something');
    }
    return false;
  }

  async #beforePress(at: Point, isSecond: boolean): Promise<boolean> {
    const earlier = this.#pressed?.step;
    if (isSecond && earlier?.action === 'click') return Boolean(Object.assign(earlier, { action: 'dblclick' }));
    await this.#catchUp();
    await this.#tab.mouse.move(at);
    const { element, text } = await this.#touched('pointer');
    this.#pressed = { at, step: undefined };
    this.#editing = undefined;
    if (element && (await this.#enter(element))) return false;
    const ref = element?.ref ?? this.#page.lease.redactor.text(text);
    // A click beside everything does nothing, or closes what the next step would open anew.
    if (!ref) return false;
    const traits = element && (await element.frame.call(inPage, 'inspect', element.address));
    const checked = traits && 'isRadio' in traits ? traits.checked : undefined;
    const isRadio = traits && 'isRadio' in traits && traits.isRadio;
    const step: Step = { action: checked === undefined ? 'click' : checked && !isRadio ? 'uncheck' : 'check', ref };
    this.#pressed.step = step;
    return this.#take(step, element, await pressedAt(this.#tab.mainFrame, at));
  }

  /** @param key Absent for a text. */
  async #beforeKey(key: string | undefined): Promise<boolean> {
    if (key !== undefined && MOVING_KEYS.test(key)) return false;
    const editing = this.#editing;
    const isStill = editing && (await editing.element.frame.call(inPage, 'hasFocus', editing.element.address)) === true;
    const element = isStill ? editing.element : (await this.#touched('keys')).element;
    if (!isStill) this.#editing = undefined;
    const kind = (isStill ? editing : element && (await this.#enter(element)))?.entered.kind;
    const leavesField =
      kind === 'lines' ? /^(?:Control|Meta)\+Enter$/ : kind === 'line' ? /Enter$|^Escape$/ : undefined;
    if (key === undefined || (kind && !leavesField?.test(key))) return false;
    this.#editing = undefined;
    await this.#look();
    return this.#take({ action: 'press', text: key, ref: element?.ref }, element, await pressedByKey(this.#tab));
  }

  async #enter(element: ListedElement): Promise<Editing | undefined> {
    const entered = await enteredIn(element);
    this.#editing = entered && { element, entered };
    return this.#editing;
  }

  /** A field's step is begun by its first change, and holds all of its text. */
  async #catchUp(): Promise<void> {
    const editing = this.#editing;
    const entered = editing && (await enteredIn(editing.element));
    if (!editing || !entered || entered.text === editing.entered.text) return;
    editing.entered = entered;
    if (!editing.step) {
      editing.step = { action: entered.kind === 'choice' ? 'select' : 'type', ref: editing.element.ref };
      await this.#take(editing.step, editing.element);
      this.#endOnceAtRest();
    }
    editing.step.text = entered.text;
    if (entered.isSecret) this.secretSteps.add(editing.step);
  }

  async #take(step: Step, element?: ListedElement, pressed?: Pressed): Promise<true> {
    const { trail } = this;
    this.#gestures++;
    trail.beginStep(step, this.#url);
    if (step.ref) await trail.noteTarget(element, step.ref, this.#page.lease.redactor);
    trail.noteTaken();
    this.#page.gate.noteGesture(step, pressed);
    return true;
  }

  #endOnceAtRest(): void {
    const gestures = this.#gestures;
    const end = (): void => {
      if (gestures !== this.#gestures) return;
      this.trail.endStep();
      this.#page.gate.noteAtRest();
    };
    this.#tab.settle().then(end, end);
  }

  async #look(): Promise<ListedElement[]> {
    const snapshot = await takeSnapshot(this.#tab, Promise.resolve(this.#page.lease.redactor), this.#refs, 'drawn');
    this.trail.noteSnapshot(snapshot);
    return elementsIn(snapshot);
  }

  async #touched(by: 'pointer' | 'keys'): Promise<{ element: ListedElement | undefined; text: string }> {
    const elements = await this.#look();
    const frames = this.#tab.frames();
    const found = await Promise.all(frames.map((frame) => unlessFrameFails(frame.call(inPage, 'touched', by))));
    const at = found.findLastIndex(Boolean);
    const { ids = [], text = '' }: Partial<Touched> = found[at] ?? {};
    const [element] = ids.flatMap(
      (id) => elements.find(({ frame, address }) => frame === frames[at] && address.id === id) ?? [],
    );
    return { element, text };
  }
}

async function enteredIn({ frame, address }: ListedElement): Promise<Entered | undefined> {
  const answer = await unlessFrameFails(frame.call(inPage, 'enteredIn', address));
  return answer && 'kind' in answer ? answer : undefined;
}
