import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import {
  type Effect,
  type RequestJudge,
  type TriedWrite,
  UNSEEN_ANSWER,
  type WireRequest,
} from '../../contract/traffic.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { Reach } from '../../core/policy/reach.ts';
import type { Checkpoint, Passage, Ruling } from '../chromium/checkpoint.ts';
import { actionFailed } from '../chromium/failures.ts';
import { nameOfStep, type StepWatch } from '../view/step-watch.ts';
import { onlyConfirms } from '../writes/confirmation.ts';
import { fieldsOf } from '../writes/fields.ts';
import { PageTraffic } from '../writes/page-traffic.ts';
import { isSearchBox, type Pressed } from '../writes/pressed.ts';
import { HeldWrite } from './held-write.ts';
import { HeldWrites } from './held-writes.ts';
import { Receipts, type Sent, stoppedWrite } from './receipts.ts';
import { RunWrites } from './run-writes.ts';
import type { GatedPage, WriteParts } from './write-parts.ts';
import { type Attempt, type TakenStep, WriteRecord } from './write-record.ts';

/** What the window is being used for at this moment. */
export interface GateTerms {
  /**
   * None while nothing is hindered: in a sign-in, a probe or a person's hands.
   *
   * @param isUnrelated For a request that is no part of a sign-in or a probe, even if one is under way.
   */
  access(isUnrelated?: boolean): Reach['access'] | undefined;
  judge: RequestJudge;
  isProbing(): boolean;
  isFetch: boolean;
}

interface TabState {
  traffic: PageTraffic;
  /** The last step that gave its present document input. */
  step: TakenStep | undefined;
  /** Its next document has been asked for. */
  isLeaving?: boolean;
}

interface GateRuling extends Ruling {
  /** It goes beyond the grant's paths. */
  refusal?: KeyporterError;
  /** The owner's yes covers it, and not where it leads. */
  isConfirmation?: boolean;
  /** The procedure that is running does not send it. */
  isUnexpected?: boolean;
}

type Fate = TriedWrite['fate'];

const MOST_KEPT = 200;
const UNSENT: Fate = () => ({ state: 'unsent' });
const CONFIRMS = 'it confirms the password';

/** Holds one window to its grant on the wire (promise 9): what it reads goes, and a write is sent, held or stopped. */
export class WriteGate implements Checkpoint, StepWatch {
  touchedAt = 0;
  hasWithheld = false;
  run = new RunWrites();
  /** How many documents and data it has asked for. */
  reads = 0;
  /** The page that was last asked for, before any redirect. */
  askedFor: URL | undefined;
  /** Set while the gateway types into a confirmation, until the one request that the owner's yes covers has gone. */
  confirming: { carries(text: string): boolean } | undefined;
  readonly receipts: Receipts;
  readonly held: HeldWrites;
  readonly #parts: WriteParts;
  readonly #page: GatedPage;
  readonly #terms: GateTerms;
  readonly #record: WriteRecord;
  readonly #tabs = new LRUCache<string, TabState>({ max: MOST_KEPT });
  /** The writes that were let go, whose redirects follow. */
  readonly #followed = new LRUCache<string, true>({ max: MOST_KEPT });
  /** How often pages have tried each kind unprompted. One that they keep trying is no step's failure. */
  readonly #unprompted = new LRUCache<string, number>({ max: MOST_KEPT });
  #kinds = { reads: [] as string[], allowed: [] as string[] };
  /** Ends the wait of the step that is being taken. */
  #halt: (() => void) | undefined;
  /** While a row is being written, later requests wait behind its write: a navigation would call that off. */
  #queue: Promise<void> | undefined;

  constructor(parts: WriteParts, page: GatedPage, terms: GateTerms) {
    this.#parts = parts;
    this.#page = page;
    this.#terms = terms;
    const record = new WriteRecord(parts, page, () => this.run);
    this.#record = record;
    this.receipts = new Receipts(page, record);
    this.held = new HeldWrites(() => ({
      parts,
      page,
      record,
      run: this.run,
      follow: ({ id }) => this.#followed.set(id, true),
      learnKinds: () => this.learnKinds(),
    }));
  }

  /** Takes in what people have marked and allowed since the last call. Under `act` that changes nothing. */
  async learnKinds(): Promise<void> {
    const access = this.#terms.access();
    if (access && access !== 'act') this.#kinds = await this.#parts.writes.kindsFor(this.#page.lease);
  }

  noteDocument(tabId: string, url: string): void {
    const state = this.#tabs.get(tabId) ?? { traffic: new PageTraffic(), step: undefined };
    // A popup's first, blank document is still its opener's doing.
    if (url === 'about:blank' && !this.#tabs.has(tabId)) return;
    state.traffic.noteDocument(url);
    this.#tabs.set(tabId, { ...state, step: undefined, isLeaving: false });
  }

  noteRoute(tabId: string, url: URL, isGranted: boolean): void {
    this.#tabs.get(tabId)?.traffic.noteRoute(url, isGranted);
  }

  turnsOnRoute(request: WireRequest, { tabId }: Passage): boolean {
    const isLimited = this.#page.lease.reach.paths.length > 0;
    return this.#terms.access() !== undefined && this.#stateOf(tabId).traffic.turnsOnRoute(request, isLimited);
  }

  beginStep(): Promise<void> {
    return new Promise((resolve) => {
      this.#halt = resolve;
    });
  }

  noteGesture(step: Step, pressed?: Pressed): void {
    const state = this.#stateOf();
    const { redactor } = this.#page.lease;
    const answered = step.action === 'accept' || step.action === 'dismiss' ? state.step : undefined;
    // To agree to leave a page is to confirm no deed.
    const isAsked = /confirm|prompt/.test(this.#page.browser.tab.dialogs.open?.type ?? '');
    if (step.action === 'accept' && isAsked) state.traffic.noteConfirmation();
    else if (step.action !== 'accept' && step.action !== 'dismiss') state.traffic.noteGesture(pressed);
    const hidden = pressed?.fields.filter(({ type }) => type === 'password').map(({ name }) => name) ?? [];
    const isSearching = step.action === 'type' && pressed !== undefined && isSearchBox(pressed);
    state.step = answered ?? {
      key: JSON.stringify(step),
      name: () => nameOfStep(step, pressed, redactor),
      hidden,
      isSearching,
    };
    state.isLeaving = false;
    this.touchedAt = performance.now();
    this.held.noteStep();
  }

  /** The agent asks for an address, which is then what the next request follows from. */
  noteOpening(url: URL): void {
    this.#stateOf().step = { key: url.href, name: () => 'open', hidden: [] };
    this.held.noteStep();
  }

  /** The last step that gave the present document input. */
  get step(): TakenStep | undefined {
    return this.#stateOf().step;
  }

  noteAtRest(): void {
    // What a dialog holds up is yet to come.
    if (this.#page.browser.tab.dialogs.open) return;
    for (const state of this.#tabs.values()) {
      state.traffic.noteAtRest();
      state.isLeaving = false;
    }
  }

  get isHalted(): boolean {
    return this.receipts.isHalted;
  }

  async takeFailure(): Promise<KeyporterError | undefined> {
    await this.#queue;
    return this.receipts.takeFailure();
  }

  endSteps(): void {
    this.#halt = undefined;
  }

  takeUnsent(): Promise<string[]> {
    return this.receipts.takeUnsent();
  }

  /** A page's bytes must not be able to end the gateway, or to get out, by making this fail. */
  rule(request: WireRequest, passage: Passage): GateRuling {
    try {
      return this.#rule(request, passage);
    } catch (error) {
      this.#parts.log.error({ fault: (error as Error).name }, 'a request could not be judged');
      return { does: 'stop', refusal: actionFailed('A request could not be judged, so it was stopped.') };
    }
  }

  carryOut(ruling: GateRuling, request: WireRequest, passage: Passage): void {
    const { does, effect, refusal, isConfirmation } = ruling;
    if (request.kind === 'page' && !request.redirected) this.askedFor = request.url;
    if (isConfirmation) this.confirming = undefined;
    const state = this.#stateOf(passage.tabId);
    // A popup goes by its opener's state, and does not replace its page.
    const own = request.kind === 'page' ? this.#tabs.get(passage.tabId ?? '') : undefined;
    if (own && (does === 'send' || does === 'record')) own.isLeaving = true;
    if (does === 'send') {
      if (request.type !== 'asset') this.reads++;
      void (this.#queue ? this.#inOrder(async () => passage.send()) : passage.send());
    } else if (!effect) this.#refuse(request, passage, refusal);
    if (!effect || (does === 'send' && effect.is === 'read')) return;
    const isParting = this.#isParting(request, passage);
    const attempt = { request, effect, step: isParting && this.run.script ? undefined : state.step };
    const fate = this.#carryOutWrite(ruling, attempt, passage);
    if (effect.is === 'noise' || isConfirmation || request.redirected) return;
    const tried = { request, effect, isPrompted: attempt.step !== undefined, isParting, fate };
    this.run.onTry?.(tried);
    this.run.script?.note(tried);
  }

  #carryOutWrite({ does, isConfirmation, isUnexpected }: GateRuling, attempt: Attempt, passage: Passage): Fate {
    if (does === 'send') return () => ({ state: 'sent', status: UNSEEN_ANSWER });
    if (does === 'record') return this.#send(attempt, passage, !isConfirmation);
    if (does === 'hold') return this.#hold(attempt, passage);
    if (isUnexpected) this.#stopUnexpected(attempt, passage);
    else this.#stop(attempt, passage);
    return UNSENT;
  }

  /** What a page sends as it is left comes before or after the next one, or not at all, as chance has it. */
  #isParting({ type }: WireRequest, { tabId, isLeftBehind = false }: Passage): boolean {
    return isLeftBehind || (type !== 'document' && this.#stateOf(tabId).isLeaving === true);
  }

  #rule(request: WireRequest, passage: Passage): GateRuling {
    const { tabId, paused, isLeftBehind = false } = passage;
    const { traffic, step } = this.#stateOf(tabId);
    const isAside = step !== undefined && tabId !== undefined && tabId !== this.#page.browser.tab.id;
    // A sign-in ends on the page that the agent asked for, and what that deletes is no part of it.
    const isDeleting = request.method === 'DELETE' && this.#page.browser.tab.url === this.#page.lease.url.href;
    // A probe loads a page only to look at it.
    const isChanging = this.#terms.isProbing() && /^(?:PUT|PATCH|DELETE)$/.test(request.method);
    const access = this.#terms.access(isLeftBehind || isAside || isDeleting || isChanging);
    if (access && this.#confirms(request, step)) {
      const effect: Effect = { ...traffic.effectOf(request), is: 'write', reason: CONFIRMS };
      return { does: 'record', effect, isConfirmation: true };
    }
    const refusal = access && traffic.judgeData(request, this.#terms.judge);
    if (refusal) return { does: 'stop', refusal };
    const effect = traffic.effectOf(request);
    if (!access) return { does: 'send' };
    if (request.redirected && paused && this.#followed.has(paused.id))
      return { does: request.method === 'GET' ? 'send' : 'record', effect };
    const { script } = this.run;
    const isScripted = script !== undefined && (effect.is === 'write' || effect.is === 'account');
    const isExpected = isScripted && script.expects(request);
    // What a page sends by itself as it loads or is left is left to the grant.
    if (isScripted && !isExpected && step && !this.#isParting(request, passage))
      return { does: 'stop', effect, isUnexpected: true };
    const does = isExpected && script.isGranted && effect.is === 'write' ? 'record' : this.#decide(access, effect);
    return { does: does === 'hold' && this.#page.browser.closed ? 'stop' : does, effect };
  }

  #confirms(request: WireRequest, step: TakenStep | undefined): boolean {
    const { confirming } = this;
    if (!confirming || request.redirected || !insideBoundary(this.#page.lease.site.domains, request.url)) return false;
    const isAnswer = request.type === 'document' || fieldsOf(request).some(({ value }) => confirming.carries(value));
    return onlyConfirms(request, isAnswer && !step && this.#page.browser.tab.method === 'GET');
  }

  #decide(access: Reach['access'], effect: Effect): Ruling['does'] {
    if (effect.is === 'read') return 'send';
    if (effect.is === 'account') {
      // Whoever browses signed out has no account but the one that they made themselves.
      return access === 'read' ? 'stop' : access === 'act' && !this.#page.lease.signedIn ? 'record' : 'hold';
    }
    if (access === 'act') return 'record';
    const kind = this.#record.kindOf(effect);
    if (this.#kinds.reads.includes(kind)) return 'send';
    if (access === 'read') return 'stop';
    return this.#kinds.allowed.includes(kind) ? 'record' : effect.is === 'noise' ? 'stop' : 'hold';
  }

  #refuse({ url, kind }: WireRequest, passage: Passage, error?: KeyporterError): void {
    passage.drop(error);
    // What a step would have shown is refused as a page is, and so fails the step.
    const refused = this.#halt ? 'page' : kind;
    if (error) this.#page.browser.guard.refusals.add({ error, origin: url.origin, kind: refused, secret: false });
  }

  #send(attempt: Attempt, passage: Passage, mayLeadOn: boolean): Fate {
    const { paused } = passage;
    const isNoise = attempt.effect.is === 'noise';
    if (paused && !isNoise && mayLeadOn) this.#followed.set(paused.id, true);
    const sent: Sent = { ...attempt, id: paused?.id, isLate: !this.#halt, status: paused ? undefined : 0 };
    let isDropped = false;
    const logged = this.#log('sent', attempt);
    this.#inOrder(async () => {
      if (!(await logged)) {
        const detail = `${this.#record.nameOf(attempt.request)} was not sent, as it could not be put on record.`;
        passage.drop();
        isDropped = true;
        return this.#noteUnsent(attempt, async () => new KeyporterError('storage_unavailable', `${detail} Try again.`));
      }
      if (!isNoise) {
        this.receipts.noteSent(sent);
        if (sent.step) for (const witness of this.run.witnesses) witness(() => this.receipts.inWords(sent));
        void paused?.answer().then((status) => Object.assign(sent, { status }));
      }
      passage.send();
    });
    return () => (isDropped ? UNSENT() : { state: 'sent', status: paused ? sent.status : UNSEEN_ANSWER });
  }

  #hold(attempt: Attempt, passage: Passage): Fate {
    const held = this.held.hold(attempt, passage);
    if (!(held instanceof HeldWrite)) {
      this.#inOrder(() => this.#log('stopped', attempt, held.code));
      this.#noteUnsent(attempt, async () => held);
      return UNSENT;
    }
    const notAsked = (error: unknown): KeyporterError => {
      if (!(error instanceof KeyporterError)) throw error;
      return new KeyporterError(error.code, `${held.name} was not sent, as nobody could be asked. ${error.message}`);
    };
    this.#noteUnsent(attempt, () => held.asked.catch(notAsked), true);
    if (this.isHalted) this.#halt?.();
    return () => held.fate();
  }

  #stopUnexpected(attempt: Attempt, passage: Passage): void {
    const detail = `${this.#record.nameOf(attempt.request)} was stopped, as this step is not to send that.`;
    const refusal = new KeyporterError('procedure_stopped', detail);
    passage.drop(attempt.request.kind === 'page' ? refusal : undefined);
    void this.#log('stopped', attempt, refusal.code);
    this.#noteUnsent(attempt, async () => refusal);
  }

  #stop(attempt: Attempt, passage: Passage): void {
    const { request, effect } = attempt;
    const stopped = (link?: string): KeyporterError =>
      stoppedWrite(this.#record.nameOf(request), attempt, this.#terms.isFetch, link);
    const refusal = request.kind === 'page' ? stopped() : undefined;
    if (refusal && (request.redirected || !attempt.step)) this.#page.noteBlocked(request.url, refusal);
    passage.drop(refusal);
    void this.#log(
      'stopped',
      attempt,
      effect.is === 'noise' && this.#terms.access() === 'ask' ? 'approval_needed' : 'read_only_grant',
    );
    this.#noteUnsent(attempt, async () => {
      if (effect.is === 'account') return stopped();
      const offer = this.#parts.writes.offerAsRead(this.#page.lease, this.#record.cardOf(attempt));
      return stopped(await offer.catch(() => undefined));
    });
  }

  #noteUnsent(attempt: Attempt, explain: () => Promise<KeyporterError>, isHeld = false): void {
    const { request, effect, step } = attempt;
    if (effect.is === 'noise') return;
    this.hasWithheld = true;
    const tries = this.#unprompted.get(effect.kind) ?? 0;
    if (!step) this.#unprompted.set(effect.kind, tries + 1);
    const isBackground = request.kind !== 'page' && (!step || tries > 1 || (step.isSearching === true && !isHeld));
    this.receipts.noteUnsent({ ...attempt, isHeld, explain, failsStep: this.#halt !== undefined && !isBackground });
  }

  /** Says whether the row stands. Another party's analytics are nothing that the site's log has to hold. */
  async #log(...row: Parameters<WriteRecord['log']>): Promise<boolean> {
    const [, { effect, request }] = row;
    if (effect.is === 'noise' && !insideBoundary(this.#page.lease.site.domains, request.url)) return true;
    return this.#record.log(...row).then(
      () => true,
      (err: unknown) => this.#parts.log.error({ err }, 'a write could not be put on record') ?? false,
    );
  }

  #inOrder(work: () => Promise<unknown>): void {
    const queue = (this.#queue ?? Promise.resolve()).then(work).then(() => {
      if (this.#queue === queue) this.#queue = undefined;
    });
    this.#queue = queue;
  }

  /** A popup goes by its opener until it has a document, and a shared worker by the current tab. */
  #stateOf(tabId?: string): TabState {
    const { browser } = this.#page;
    const id = tabId ?? browser.tab.id;
    const known = this.#tabs.get(id);
    if (known) return known;
    if (id !== browser.tab.id) return this.#stateOf(browser.tabs.find((tab) => tab.id === id)?.opener?.id);
    const state = { traffic: new PageTraffic(), step: undefined };
    this.#tabs.set(id, state);
    return state;
  }
}
