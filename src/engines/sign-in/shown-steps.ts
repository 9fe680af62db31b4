import { setTimeout as sleep } from 'node:timers/promises';
import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Step } from '../../contract/steps.ts';
import type { SignInStep, SignInSteps, Stored } from '../procedures/sign-in-steps.ts';
import { findTarget, TEXT } from '../procedures/targets.ts';
import { targetNamed } from '../view/naming.ts';
import { Notes } from '../view/notes.ts';
import { answerTo } from '../view/obstacles.ts';
import { inPage } from '../view/page-calls.ts';
import { perform } from '../view/perform.ts';
import { Refs, type StepTarget } from '../view/refs.ts';
import { NO_FILES } from '../view/run-files.ts';
import { StepContext } from '../view/step-context.ts';
import { interrupted, whileHeld } from './hold.ts';
import { passwordGuard, textOf, typeSecretInto } from './secrets.ts';
import { isTrusted, type Sight } from './sight.ts';
import type { Failure } from './task.ts';
import { LATE_MS, type Visit } from './visit.ts';

/** A password that has gone, with the page that it was typed in and the one that answered. */
export interface Sent {
  asked: Sight;
  answer: Sight;
  origin: string;
}

const POLL_MS = 100;

/** Takes the steps that a person has shown, under the same rules as any sign-in (promise 4). */
export class ShownSteps {
  readonly #visit: Visit;
  readonly #start: URL;
  readonly #left: SignInStep[];
  readonly #context: StepContext;
  readonly #guards: (() => void)[] = [];
  /** The field that has the password. */
  #field: StepTarget | undefined;

  constructor(visit: Visit, { start, steps }: SignInSteps) {
    const { browser, task } = visit;
    const { onDialog } = browser;
    const options = { browser, redactor: task.redactor, refs: new Refs(), files: NO_FILES };
    this.#visit = visit;
    this.#start = new URL(start);
    this.#left = [...steps];
    this.#context = new StepContext(options, new Notes(browser), task.signal);
    browser.onDialog = onDialog;
  }

  /** Goes as far as the steps lead, or until they have sent the password. Gives nothing if no password was typed. */
  async toPassword(): Promise<Sent | Failure | undefined> {
    const visit = this.#visit;
    let sight = await visit.open(this.#start);
    for (let step = this.#left[0]; sight && step?.takes !== 'password'; step = this.#left[0]) {
      if (!step) return undefined;
      if (sight.challenge && !(await visit.outwait(sight))) return { outcome: 'captcha' };
      sight = await this.next(LATE_MS);
    }
    // A request that carries a PIN passes for one that carries the password.
    visit.submitted = false;
    const field = sight && (await this.#find(this.#left[0] as SignInStep, LATE_MS));
    const asked = field && (await visit.look());
    // Whoever is signed in is asked for a password only to change it, or to confirm something.
    if (!field || !asked || asked.signOutLink) return this.#giveUp();
    if (asked.challenge || asked.form?.captcha) return { outcome: 'captcha' };
    this.#left.shift();
    return this.#send(asked, field);
  }

  /** Takes the next step if its element is there, and gives the page that follows. */
  async next(patienceMs = 0): Promise<Sight | undefined> {
    const [step] = this.#left;
    const target = step?.target && (await this.#find(step, patienceMs));
    if (!step || step.takes === 'password' || (step.target && !target)) return undefined;
    const visit = this.#visit;
    const value = step.takes && this.#valueOf(step.takes);
    if (step.takes && !value) return undefined;
    this.#left.shift();
    if (!this.#field) visit.beginStep();
    const failure = await this.#take(step, target, value).catch(asRefusal);
    return failure ? undefined : visit.finishPress(undefined);
  }

  close(): void {
    for (const end of this.#guards) end();
  }

  async #send(asked: Sight, field: StepTarget): Promise<Sent | Failure | undefined> {
    const visit = this.#visit;
    const { password } = visit.task.login;
    const { origin } = field.frame;
    const refused = await this.#originRefused(field);
    if (refused) return { outcome: 'unapproved_origin', origin: refused };
    if (!password) return this.#giveUp();
    await visit.task.beforeSubmit(origin);
    visit.formUrl = asked.url;
    visit.refusals.length = 0;
    visit.beginStep();
    const stopped = await this.#typeSecret(field, password);
    if (stopped) return { ...stopped, passwordOrigin: origin };
    this.#field = field;
    let answer: Sight | undefined;
    // What is ticked and chosen after the password comes before the press that sends it.
    while (!visit.submitted && !(answer && visit.submission) && (await this.#holdsPassword(field))) {
      const sends = /click|press/.test(this.#left[0]?.action ?? '');
      const after = await this.next(answer ? 0 : LATE_MS);
      if (!after) break;
      if (sends) answer = after;
    }
    this.#field = undefined;
    if (!answer && !visit.submitted) return { ...(await interrupted(visit)), passwordOrigin: origin };
    visit.submitted = true;
    return { asked, answer: answer ?? (await visit.look()), origin };
  }

  async #take(step: SignInStep, target: StepTarget | undefined, value: Secret | string | undefined): Promise<unknown> {
    const { task } = this.#visit;
    if (target && typeof value === 'object') {
      const entered = await answerTo(target.frame.call(inPage, 'enteredIn', target.address));
      if (entered && 'isSecret' in entered && entered.isSecret) {
        task.redactor.add(value, 'password');
        return (await this.#originRefused(target)) ?? this.#typeSecret(target, value);
      }
    }
    const text = typeof value === 'object' ? textOf(value) : (value ?? step.text);
    const given: Step = { action: step.action, text, ref: target && this.#context.options.refs.refOf(target) };
    this.#context.beginStep(given);
    return perform(this.#context, given);
  }

  #typeSecret(field: StepTarget, secret: Secret): Promise<Failure | undefined> {
    const visit = this.#visit;
    this.#guards.push(visit.browser.guardSecret(passwordGuard(secret, visit.task.maySendPassword)));
    return whileHeld(visit, field, () => typeSecretInto(field, secret));
  }

  async #originRefused({ frame, address }: StepTarget): Promise<string | undefined> {
    const { task } = this.#visit;
    const action = await answerTo(frame.call(inPage, 'actionOfField', address));
    if (!task.mayReceivePassword(frame.origin) || typeof action !== 'string') return frame.origin;
    return task.maySendPassword(action) ? undefined : action;
  }

  async #holdsPassword({ frame, address }: StepTarget): Promise<boolean> {
    const traits = await answerTo(frame.call(inPage, 'inspect', address));
    return typeof traits === 'object' && 'isRadio' in traits;
  }

  #valueOf(stored: Stored): Secret | string | undefined {
    const { login } = this.#visit.task;
    const value = typeof stored === 'object' ? login.fields?.[stored.field] : login.username;
    return value === true ? undefined : value;
  }

  async #find({ target, origin }: SignInStep, patienceMs: number): Promise<StepTarget | undefined> {
    const { task } = this.#visit;
    const deadline = performance.now() + patienceMs;
    const look = async (): Promise<StepTarget[]> => {
      const snapshot = await this.#context.snapshot();
      if (target?.role !== TEXT) return target ? findTarget(target, {}, snapshot, task.redactor) : [];
      return [(await targetNamed(snapshot, target.name ?? '')) ?? []].flat();
    };
    for (;;) {
      const found = await look().catch(asRefusal);
      const [only, other] = found instanceof KeyporterError ? [] : found.filter(({ frame }) => frame.origin === origin);
      if (only && !other && isTrusted(origin, task)) return only;
      if (performance.now() >= deadline) return undefined;
      await sleep(POLL_MS);
    }
  }

  /** The page is no longer as it was shown, so the sign-in finds its own way. */
  async #giveUp(): Promise<undefined> {
    this.#left.length = 0;
    await this.#visit.open(this.#visit.task.url);
    return undefined;
  }
}
