import { saysMailWasSent } from './by-mail.ts';
import { signInScript, unlessGone } from './frames.ts';
import { preferredProviders, Tried, waysToForm, waysToPassword } from './moves.ts';
import { asksForPerson } from './person.ts';
import { judgeAnswer } from './reasons.ts';
import { controlsFor, isTrusted, type SeenControl, type SeenForm, type Sight } from './sight.ts';
import type { Failure } from './task.ts';
import { verify } from './verify.ts';
import { LATE_MS, type Visit } from './visit.ts';

/** What a page asks for. `mail` is a link that the site has just sent. */
export type Question =
  { at: 'password'; sight: Sight; form: SeenForm } | { at: 'basic' | 'code' | 'mail'; sight: Sight };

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
  readonly #tried = new Tried();
  /** Pages to go to from a dead end, the next one last. */
  readonly #ahead: URL[];
  #waitLeftMs = TOTAL_WAIT_MS;
  #usernameSent = false;
  #providerPressed = false;
  /** The page on which the site was last asked for something that it may answer by mail. */
  #askedOn: Sight | undefined;
  #unapproved: string | undefined;
  #unreachable: string | undefined;

  constructor(visit: Visit, signedOut: Sight) {
    const { url, signInUrl, siteUrl } = visit.task;
    this.#visit = visit;
    this.#signedOut = signedOut;
    const pages = [url, signInUrl ?? url, siteUrl, new URL('/', siteUrl), new URL('/login', siteUrl)];
    const addresses = [...new Set(pages.map(String))].slice(signedOut.url.protocol === 'about:' ? 0 : 1);
    this.#ahead = addresses.reverse().map((address) => new URL(address));
  }

  async find(): Promise<Arrival> {
    let sight = this.#signedOut;
    for (let step = 0; step < MOST_STEPS; step++) {
      const next = (await this.#step(sight)) ?? (await this.#elsewhere());
      if (!next) break;
      if ('at' in next || 'outcome' in next) return next;
      sight = next;
    }
    const failure = this.#giveUp(sight);
    // The owner's screenshot should show where the search began, and not its last guess.
    if (this.#visit.browser.tab.url !== this.#signedOut.url.href) await this.#visit.open(this.#visit.task.url);
    return failure;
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
    if (form && this.#tried.add(sight, 'username')) {
      this.#usernameSent = true;
      this.#askedOn = sight;
      return sendUsername(this.#visit, sight, form);
    }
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
      ...(mayChoose ? preferredProviders(sight, task) : []),
      ...(task.login.password ? waysToPassword(sight, form) : this.#waysToMail(sight, form)),
      ...(unsure && !this.#usernameSent ? controlsFor(sight, 'sign_in').slice(0, 1) : []),
    ];
  }

  #waysToMail(sight: Sight, form: SeenForm | undefined): SeenControl[] {
    const isSent = this.#askedOn && saysMailWasSent(this.#visit.task, this.#askedOn, sight);
    if (isSent || form) return [];
    return controlsFor(sight, 'use_mail', ...(sight.hasPassword ? (['other_way'] as const) : []));
  }

  #usableForm(sight: Sight): SeenForm | undefined {
    const { form, url } = sight;
    const { task } = this.#visit;
    if (!form || (form.doubtful && !this.#wasLedTo(sight, form))) return undefined;
    const { origin } = form.expected;
    if (form.kind === 'password') return this.#approves(origin, form.action) ? form : undefined;
    if (!isTrusted(origin, task)) this.#unapproved ??= origin;
    else if (!isTrusted(form.action, task) && !form.doubtful) this.#unapproved ??= form.action;
    else if (form.kind === 'code') return sight.signOutLink && task.inside(url) ? undefined : form;
    else if (task.login.username && isTrusted(form.action, task)) return form;
    return undefined;
  }

  /** A form that could be anything is taken for a sign-in where the site, or its owner, pointed to it. */
  #wasLedTo({ url, sparse }: Sight, form: SeenForm): boolean {
    const { task } = this.#visit;
    if (form.kind !== 'username') return this.#usernameSent || !task.inside(url);
    const redirected = url.href === this.#signedOut.url.href && url.pathname !== task.url.pathname;
    return (
      (!!this.#askedOn && !this.#usernameSent) ||
      !task.inside(url) ||
      url.href === task.signInUrl?.href ||
      (redirected && sparse)
    );
  }

  #approves(origin: string, action: string): boolean {
    const { task } = this.#visit;
    if (!task.login.password) return false;
    const refused = !task.mayReceivePassword(origin) ? origin : task.maySendPassword(action) ? undefined : action;
    // The site's own form is not for a provider's password, and approving it is no way out.
    if (refused && refused !== 'null' && !(task.login.provider && isTrusted(refused, task)))
      this.#unapproved ??= refused;
    return refused === undefined;
  }

  async #prepare(sight: Sight, form: SeenForm): Promise<Arrival | Sight> {
    const shown = await fillUsername(this.#visit, form);
    return shown === 'password' ? { at: 'password', sight, form } : this.#visit.look();
  }

  async #press(sight: Sight, control: SeenControl): Promise<Sight> {
    if (control.purpose === 'provider') this.#providerPressed = true;
    if (control.purpose === 'use_mail') {
      // It may be a second button of the password form, which sends that form's username.
      if (sight.form && isTrusted(sight.form.action, this.#visit.task)) await fillUsername(this.#visit, sight.form);
      this.#askedOn = sight;
    }
    const after = await this.#visit.press(control);
    this.#unreachable ??= this.#visit.browser.tab.failure?.message;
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
    const refused = this.#visit.refusals.some(({ kind }) => kind === 'page');
    const knowsWhy = this.#unapproved || (refused && (sight.loginForm || sight.signInLink));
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

  #giveUp(last: Sight): Failure {
    const { refusals } = this.#visit;
    // On a page full of content, a refused frame is an advertisement.
    const refusal = refusals.find(({ kind }) => kind === 'page') ?? (this.#signedOut.sparse ? refusals[0] : undefined);
    const origin = this.#unapproved ?? refusal?.origin;
    if (origin) return { outcome: 'unapproved_origin', origin };

    const failing = [this.#signedOut, last].find(({ status }) => status >= 500 || status === 429);
    return { outcome: 'no_form_found', detail: failing ? `HTTP ${failing.status}` : this.#unreachable };
  }
}

/** Types the username and ticks "remember me". Gives the kind of step that the page shows then. */
function fillUsername({ task }: Visit, { frame, expected }: SeenForm): Promise<SeenForm['kind'] | undefined> {
  return unlessGone(frame.call(signInScript, 'fillUsername', expected, task.login.username ?? ''));
}

/** Sends the first step of a sign-in that asks for the password afterwards. Gives the page that answers. */
async function sendUsername(visit: Visit, sight: Sight, form: SeenForm): Promise<Sight | Failure> {
  visit.beginStep();
  if ((await fillUsername(visit, form)) !== 'username') return visit.look();
  if (!(await visit.outwait(sight))) return { outcome: 'captcha' };
  // With no password to follow, this is the attempt.
  if (!visit.task.login.password) await visit.task.beforeSubmit(form.expected.origin);
  const refusals = visit.refusals.length;
  const sent = (await visit.submit(form)) ?? (await visit.look());
  const asksAgain = (now: Sight): boolean =>
    now.form?.kind === 'username' &&
    now.form.doubtful === form.doubtful &&
    !visit.passkeyAsked &&
    !saysMailWasSent(visit.task, sight, now);
  const answered = (now: Sight): boolean => visit.refusals.length > refusals || !!judgeAnswer(visit, sight, now);
  const movedOn = (now: Sight): boolean => !asksAgain(now) || now.url.href !== sight.url.href;
  const after = await visit.lookUntil(sent, (now) => movedOn(now) || answered(now));
  return (asksAgain(after) && judgeAnswer(visit, sight, after)) || after;
}
