import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Step } from '../../contract/steps.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { SecretGuard } from '../chromium/secret-guard.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Tab } from '../chromium/tab.ts';
import { targetNamed } from './naming.ts';
import type { ListedTab, Notes } from './notes.ts';
import { answerTo, explain, isObstacle, staleRef } from './obstacles.ts';
import type { Scope } from './outline.ts';
import { inPage } from './page-calls.ts';
import type { Refs, StepTarget } from './refs.ts';
import type { RunFiles } from './run-files.ts';
import { type PageSnapshot, takeSnapshot } from './snapshot.ts';
import type { StepWatch, StepWitness } from './step-watch.ts';
import type { Obstacle, Traits } from './traits.ts';
import type { TypedTexts } from './typed-texts.ts';
import { beginScroll } from './whole-page.ts';

/** A password that the gateway types for an agent who may not see it. */
export interface BlindPassword {
  secret: Secret;
  guard: SecretGuard;
  /** Why it may not be typed into a frame of this origin. */
  judge(origin: string): KeyporterError | undefined;
}

export interface ViewOptions {
  browser: SiteBrowser;
  redactor: Redactor;
  files: RunFiles;
  refs: Refs;
  typed?: TypedTexts;
  /** Typed in the place of its placeholder. Without it the placeholder is text like any other. */
  password?: BlindPassword | undefined;
  /** Teaches the redactor the cookies and tokens that the page has been given since. */
  learnSecrets?(): Promise<void>;
  /** For a run with tabs on other sites too. */
  listTabs?: (() => ListedTab[]) | undefined;
  watch?: StepWatch;
  trail?: StepWitness;
}

/** A backdrop fades, or a button is enabled, a moment after the page has come to rest. */
const PASSING_OBSTACLE_MS = 1000;
const PASSING = new Set<Obstacle['problem']>(['covered', 'hidden', 'disabled']);
const RETRY_MS = 50;

/** What the steps of one call work with. */
export class StepContext {
  readonly options: ViewOptions;
  readonly notes: Notes;
  readonly signal: AbortSignal | undefined;
  /** The address, masked, that a step has found for a new tab. */
  link: string | undefined;
  /** The one that is being carried out. */
  step: Step | undefined;
  #halted: Promise<void> | undefined;

  constructor(options: ViewOptions, notes: Notes, signal?: AbortSignal) {
    this.options = options;
    this.notes = notes;
    this.signal = signal;
  }

  get tab(): Tab {
    return this.options.browser.tab;
  }

  beginStep(step: Step): void {
    this.step = step;
    this.#halted = this.options.watch?.beginStep();
  }

  /** Like `Tab.settle`. A page whose write waits for a person would stay busy, so it is not waited for. */
  settle(): Promise<boolean> {
    const settled = this.tab.settle();
    return this.#halted ? Promise.race([settled, this.#halted.then(() => true)]) : settled;
  }

  /** Throws if a write of this step was stopped, or waits for a person. */
  async ensureSent(): Promise<void> {
    const failure = await this.options.watch?.takeFailure();
    if (failure) throw failure;
  }

  /** The redactor, once it knows what the last step brought. Storage cannot be read behind a dialog. */
  async redactor(): Promise<Redactor> {
    await this.options.learnSecrets?.().catch((error) => {
      if (!this.tab.dialogs.open) throw error;
    });
    return this.options.redactor;
  }

  async snapshot(scope: Scope = 'drawn'): Promise<PageSnapshot> {
    const snapshot = await takeSnapshot(this.tab, this.redactor(), this.options.refs, scope);
    this.options.trail?.noteSnapshot(snapshot);
    return snapshot;
  }

  /** The element with this ref or visible name. */
  async target(ref: string | undefined, fits?: RegExp): Promise<StepTarget> {
    if (!ref?.trim())
      throw new KeyporterError('invalid_request', 'This action needs an element. Give its ref or name.');
    const given = /^@?(e\d+)$/.exec(ref.trim())?.[1];
    const target = given
      ? this.options.refs.targetOf(given, this.tab.frames())
      : await targetNamed(await this.snapshot(), ref, fits);
    if (target) {
      const drawn = target.address.id < 0 ? await this.#broughtBack(target) : target;
      await this.options.trail?.noteTarget(drawn, given ?? ref.trim(), this.options.redactor);
      return drawn;
    }
    throw given
      ? staleRef()
      : actionFailed('Nothing visible has exactly that name. Search the page for it, and use its ref.');
  }

  /** Asks a page about an element, and throws for what stays in the way. The page has done nothing by then. */
  async ask<Value>(call: () => Promise<Value>): Promise<Exclude<Value, Obstacle>> {
    const deadline = performance.now() + PASSING_OBSTACLE_MS;
    for (;;) {
      const answer = await answerTo(call());
      if (!isObstacle(answer)) return answer as Exclude<Value, Obstacle>;
      if (!PASSING.has(answer.problem) || performance.now() > deadline) throw explain(answer, await this.redactor());
      await this.pause(RETRY_MS);
    }
  }

  inspect({ frame, address }: StepTarget): Promise<Traits> {
    return this.ask(() => frame.call(inPage, 'inspect', address));
  }

  /** A ref that a search gave in a swept row stands for a place in its list, which is scrolled to. */
  async #broughtBack({ frame, address }: StepTarget): Promise<StepTarget> {
    beginScroll(this.tab);
    const id = await answerTo(frame.call(inPage, 'bringBack', address));
    if (typeof id !== 'number') throw staleRef();
    return { frame, address: { ...address, id } };
  }

  async pause(ms: number): Promise<void> {
    await sleep(ms);
    this.signal?.throwIfAborted();
    if (this.options.watch?.isHalted) await this.ensureSent();
  }
}
