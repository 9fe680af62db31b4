import { saysMailWasSent } from './by-mail.ts';
import { DeadEnd } from './dead-end.ts';
import { guardingFields } from './fields.ts';
import { FormFiller } from './form-filler.ts';
import { signInScript, unlessGone } from './frames.ts';
import { preferredProviders, Tried, waysToForm, waysToPassword } from './moves.ts';
import { asksForPerson } from './person.ts';
import { answerQuestion } from './questions.ts';
import { controlsFor, isTrusted, type SeenControl, type SeenForm, type SeenQuestion, type Sight } from './sight.ts';
import type { Failure } from './task.ts';
import { sendUsername } from './username-step.ts';
import { verify } from './verify.ts';
import { LATE_MS, type Visit } from './visit.ts';

/** What a page asks for. `mail` is a link that the site has just sent, and a `passkey` has been given already. */
export type Question =
  { at: 'password'; sight: Sight; form: SeenForm } | { at: 'basic' | 'code' | 'mail' | 'passkey'; sight: Sight };

/** Where the search ended: at something to answer, signed in without a password, or nowhere. */
export type Arrival = Question | { at: 'signed_in' } | Failure;

const MOST_STEPS = 30;
/** Of a username and a password with nothing to say what they are for. A sign-up form may look like that. */
const NEUTRAL_SCORE = 4;
/** For all the pages of one search that may yet draw a form. */
const TOTAL_WAIT_MS = 3 * LATE_MS;
const FIRST_PAGE_WAIT_MS = 5000;

/** Walks from any page of a site to where its password is asked for, and fills in the username on the way. */
export class WayIn {
  readonly #visit: Visit;
  readonly #signedOut: Sight;
  readonly #filler: FormFiller;
  readonly #deadEnd: DeadEnd;
  readonly #tried = new Tried();
  /** Pages to go to from a dead end, the next one last. */
  readonly #ahead: URL[];
  #waitLeftMs = TOTAL_WAIT_MS;
  #usernameSent = false;
  #providerPressed = false;
  /** The page on which the site was last asked for something that it may answer by mail. */
  #askedOn: Sight | undefined;
  #signInPressed = false;

  constructor(visit: Visit, signedOut: Sight) {
    const { url, signInUrl, siteUrl } = visit.task;
    this.#visit = visit;
    this.#signedOut = signedOut;
    this.#filler = new FormFiller(visit);
    this.#deadEnd = new DeadEnd(visit);
    const pages = [url, signInUrl ?? url, siteUrl, new URL('/', siteUrl), new URL('/login', siteUrl)];
    const addresses = [...new Set(pages.map(String))].slice(signedOut.url.protocol === 'about:' ? 0 : 1);
    this.#ahead = addresses.reverse().map((address) => new URL(address));
  }

  /** @param from The page that the tab shows, if steps have led on from the first. */
  async find(from = this.#signedOut): Promise<Arrival> {
    let sight = from;
    for (let step = 0; step < MOST_STEPS; step++) {
      const next = this.#afterPasskey() ?? (await this.#step(sight)) ?? (await this.#elsewhere());
      if (!next) break;
      if ('at' in next || 'outcome' in next) return this.#afterPasskey() ?? next;
      sight = next;
    }
    const failure = this.#deadEnd.failure(this.#signedOut, sight);
    // The owner's screenshot should show where the search began, and not its last guess.
    if (this.#visit.browser.tab.url !== this.#signedOut.url.href) await this.#visit.open(this.#visit.task.url);
    return failure;
  }

  /** A passkey signs during a look, at whichever step the page asks for it. */
  #afterPasskey(): Question | undefined {
    const sight = this.#visit.passkey?.ledOn;
    return sight && { at: 'passkey', sight };
  }

  /** Takes the best step that is left on this page. Gives nothing at a dead end. */
  async #step(sight: Sight): Promise<Arrival | Sight | undefined> {
    if (sight.challenge) return (await this.#visit.outwait(sight)) ?? { outcome: 'captcha' };
    const form = this.#usableForm(sight);
    const detour = this.#tried.take(sight, this.#beforeForm(sight, form));
    if (detour) return this.#press(sight, detour);
    if (form?.kind === 'code') return { at: 'code', sight };
    if (form?.kind === 'password') return this.#prepare(sight, form);
    if (this.#askedOn && saysMailWasSent(this.#visit.task, this.#askedOn, sight)) return { at: 'mail', sight };
    const question = this.#usableQuestion(sight);
    if (question && (!form || (question.topic === 'stored' && this.#usernameSent)))
      return this.#beforePassword(() => answerQuestion(this.#visit, sight, question));
    if (form && !this.#tried.has(sight, stepName(form))) return this.#sendUsername(sight, form);
    if (sight.basic && this.#approves(sight.url.origin, sight.url.origin)) return { at: 'basic', sight };
    return this.#stepWithoutForm(sight);
  }

  async #stepWithoutForm(sight: Sight): Promise<Arrival | Sight | undefined> {
    const visit = this.#visit;
    if (this.#seemsSignedIn(sight)) {
      // A page that has yet to draw its form may carry a hidden sign-out link.
      if (sight.signOut === 'hidden' && sight.sparse && this.#mayYetDraw(sight)) return this.#wait(sight);
      if (this.#tried.add(sight, 'verify')) return this.#verify(sight);
    }
    // Whatever the language, a site that takes a username and asks nothing more can only have sent a link.
    if (this.#usernameSent && !visit.task.login.password && !sight.form) return { at: 'mail', sight };
    const person = this.#usernameSent || visit.passkeyAsked ? asksForPerson(visit, sight) : undefined;
    const ways =
      person && this.#usernameSent ? controlsFor(sight, 'use_password', 'other_way') : waysToForm(sight, visit.task);
    const control = this.#tried.take(sight, ways);
    if (control) return this.#press(sight, control);
    return person ?? (this.#mayYetDraw(sight) ? this.#wait(sight) : undefined);
  }

  /** What is pressed even though there is a form: a banner over it, or a way that is surer or suits the login better. */
  #beforeForm(sight: Sight, form: SeenForm | undefined): SeenControl[] {
    const { task } = this.#visit;
    const unsure = form && form.kind !== 'code' && (form.doubtful || form.score <= NEUTRAL_SCORE);
    const mayChoose = !this.#usernameSent && !sight.signOutLink && !task.signInOrigins.includes(form?.action ?? '');
    return [
      ...(sight.form?.covered ? controlsFor(sight, 'cookies') : []),
      ...(this.#visit.passkey?.ways(sight) ?? []),
      ...(mayChoose ? preferredProviders(sight, task) : []),
      ...(task.login.password ? waysToPassword(sight, form) : this.#waysToMail(sight, form)),
      ...(unsure && !this.#usernameSent ? controlsFor(sight, 'sign_in').slice(0, 1) : []),
    ];
  }

  #waysToMail(sight: Sight, form: SeenForm | undefined): SeenControl[] {
    const isSent = this.#askedOn && saysMailWasSent(this.#visit.task, this.#askedOn, sight);
    if (isSent || form || (this.#visit.passkey && !this.#visit.task.mail)) return [];
    return controlsFor(sight, 'use_mail', ...(sight.hasPassword ? (['other_way'] as const) : []));
  }

  #usableForm(sight: Sight): SeenForm | undefined {
    const { form, url } = sight;
    const { task } = this.#visit;
    if (!form || (form.doubtful && !this.#wasLedTo(sight, form))) return undefined;
    const { origin } = form.expected;
    if (form.showsText && this.#tried.has(sight, 'plain text')) return undefined;
    if (form.kind === 'password') return this.#approves(origin, form.action) ? form : undefined;
    if (!isTrusted(origin, task)) this.#deadEnd.noteOrigin(origin);
    else if (!isTrusted(form.action, task) && !form.doubtful) this.#deadEnd.noteOrigin(form.action);
    else if (form.kind === 'code') return sight.signOutLink && task.inside(url) ? undefined : form;
    else if (task.login.username && isTrusted(form.action, task)) return form;
    return undefined;
  }

  #usableQuestion(sight: Sight): SeenQuestion | undefined {
    const { question, signOutLink, sparse } = sight;
    if (!question || signOutLink || (question.topic === 'unknown' && (!this.#usernameSent || !sparse)))
      return undefined;
    const isStep = !question.doubtful || (sparse && (this.#usernameSent || this.#signInPressed || this.#isDoor(sight)));
    return isStep && question.fields.some(({ need, stored }) => need === 'yes' || stored) ? question : undefined;
  }

  /** A form that could be anything is taken for a sign-in where the site, or its owner, pointed to it. */
  #wasLedTo(sight: Sight, form: SeenForm): boolean {
    if (!this.#visit.task.inside(sight.url)) return true;
    if (form.kind === 'username') return (!!this.#askedOn && !this.#usernameSent) || this.#isDoor(sight);
    return (
      this.#usernameSent ||
      (form.kind === 'password' && !sight.signOutLink && sight.url.href === this.#visit.task.signInUrl?.href)
    );
  }

  /** Whether this is the stored sign-in page, or a bare one that the site sent a stranger to. */
  #isDoor({ url, sparse }: Sight): boolean {
    const { task } = this.#visit;
    const redirected = url.href === this.#signedOut.url.href && url.pathname !== task.url.pathname;
    return url.href === task.signInUrl?.href || (redirected && sparse);
  }

  #approves(origin: string, action: string): boolean {
    const { task } = this.#visit;
    if (!task.login.password) return false;
    const refused = !task.mayReceivePassword(origin) ? origin : task.maySendPassword(action) ? undefined : action;
    // The site's own form is not for a provider's password, and approving it is no way out.
    if (refused && refused !== 'null' && !(task.login.provider && isTrusted(refused, task)))
      this.#deadEnd.noteOrigin(refused);
    return refused === undefined;
  }

  async #prepare(sight: Sight, form: SeenForm): Promise<Arrival | Sight> {
    if (form.showsText && !(await unlessGone(form.frame.call(signInScript, 'hidesInUse', form.expected)))) {
      this.#tried.add(sight, 'plain text');
      return this.#visit.look();
    }
    const filled = await this.#filler.fill(form);
    return 'ready' in filled ? { at: 'password', sight, form: filled.ready } : filled;
  }

  async #sendUsername(sight: Sight, form: SeenForm): Promise<Sight | Failure> {
    const visit = this.#visit;
    visit.beginStep();
    const filled = await this.#filler.fill(form);
    if (!('ready' in filled)) return filled;
    this.#tried.add(sight, stepName(form));
    this.#usernameSent = true;
    this.#askedOn = sight;
    return this.#beforePassword(() => guardingFields(visit, form, () => sendUsername(visit, sight, filled.ready)));
  }

  /** A request that carries a PIN passes for one that carries the password, which is yet to be typed. */
  async #beforePassword(step: () => Promise<Sight | Failure>): Promise<Sight | Failure> {
    const next = await step();
    this.#visit.submitted = this.#visit.passkey?.ledOn !== undefined;
    return next;
  }

  async #press(sight: Sight, control: SeenControl): Promise<Sight> {
    if (control.purpose === 'provider') this.#providerPressed = true;
    if (control.saysSignIn) this.#signInPressed = true;
    if (control.purpose === 'use_mail' || control.purpose === 'use_passkey') {
      // It may be a second button of the password form, which sends that form's username.
      if (sight.form && isTrusted(sight.form.action, this.#visit.task)) await this.#filler.fillUsername(sight.form);
      if (control.purpose === 'use_mail') this.#askedOn = sight;
    }
    const after = await this.#deadEnd.press(control);
    const untried = waysToForm(sight, this.#visit.task).some((other) => !this.#tried.has(sight, other));
    const left = after.url.href !== sight.url.href;
    if (left && this.#visit.task.inside(sight.url) && (untried || sight.form || sight.lively))
      this.#ahead.push(sight.url);
    return after;
  }

  #seemsSignedIn({ url, signOutLink, loginForm, signInLink }: Sight): boolean {
    return this.#visit.task.inside(url) && !loginForm && (signOutLink || (this.#providerPressed && !signInLink));
  }

  async #verify(sight: Sight): Promise<Arrival | Sight> {
    return (await verify(this.#visit, this.#signedOut, sight)).signedIn ? { at: 'signed_in' } : this.#visit.look();
  }

  #mayYetDraw(sight: Sight): boolean {
    const knowsWhy = this.#deadEnd.explains(sight);
    return (
      sight.lively && !knowsWhy && this.#waitLeftMs > 0 && this.#tried.add(sight, `wait ${sight.text.slice(0, 40)}`)
    );
  }

  async #wait(sight: Sight): Promise<Sight> {
    const start = performance.now();
    const offersMore = (now: Sight): boolean =>
      now.url.href !== sight.url.href ||
      now.signOutLink !== sight.signOutLink ||
      now.form?.kind !== sight.form?.kind ||
      waysToForm(now, this.#visit.task).some((control) => !this.#tried.has(now, control));
    const withinMs = Math.min(this.#waitLeftMs, sight === this.#signedOut ? FIRST_PAGE_WAIT_MS : LATE_MS);
    const after = await this.#visit.lookUntil(sight, offersMore, withinMs);
    this.#waitLeftMs -= performance.now() - start;
    return after;
  }

  async #elsewhere(): Promise<Sight | undefined> {
    for (let url = this.#ahead.pop(); url; url = this.#ahead.pop()) {
      const sight = await this.#visit.open(url);
      if (sight) return sight;
    }
    return undefined;
  }
}

/** One address may ask for an account's number, and then for the username. */
function stepName({ fields }: SeenForm): string {
  return `username ${fields.find(({ orUsername }) => orUsername)?.label ?? ''}`;
}
