import { BUSY, HINDERED, OFFER, OPTIONAL, PASSKEY, plain } from '../walls/words.ts';
import { awaitMail, codeComesByMail, saysMailWasSent } from './by-mail.ts';
import { codeForm, sendCode, wantsSentCode } from './code.ts';
import { consents, Tried, waysToCode } from './moves.ts';
import { asksForPerson } from './person.ts';
import { endOfPush, pushAwaitedBy } from './push.ts';
import { answerQuestions } from './questions.ts';
import { detailOf, judgeAnswer, judgeSilence } from './reasons.ts';
import type { ShownSteps } from './shown-steps.ts';
import { controlsFor, newLines, type SeenControl, type SeenForm, type Sight } from './sight.ts';
import type { Failure, Push } from './task.ts';
import { isUnderWay, samePage, verify } from './verify.ts';
import type { Visit } from './visit.ts';

const MOST_STEPS = 15;
/** A right code is refused when someone else has just used it. A second refusal means a wrong seed. */
const MOST_CODES = 2;
/** How long a page that waits for a phone may take to fetch the number that it shows. */
const NUMBER_MS = 1000;

type Next = Sight | Failure | 'signed_in';

/** Goes from the answer to a password through second factors, consent and offers, to a verified end. */
export class WayOn {
  readonly #visit: Visit;
  readonly #signedOut: Sight;
  /** The page on which the password was sent. */
  readonly #asked: Sight;
  readonly #shown: ShownSteps | undefined;
  readonly #tried = new Tried();
  #codes = 0;
  #mailAwaited = false;
  #pushChosen = false;
  /** Once the site has gone on to another step, the password was right, whatever fails later. */
  #accepted = false;

  constructor(visit: Visit, signedOut: Sight, asked: Sight, shown?: ShownSteps) {
    this.#shown = shown;
    this.#visit = visit;
    this.#signedOut = signedOut;
    this.#asked = asked;
  }

  async finish(answer: Sight): Promise<Failure | 'signed_in'> {
    let next: Next = answer;
    for (let step = 0; step < MOST_STEPS && isSight(next); step++) next = await this.#step(next);
    return isSight(next) ? { outcome: 'sign_in_unverified' } : next;
  }

  async #step(sight: Sight): Promise<Next> {
    const visit = this.#visit;
    const diverted = visit.refusals.find(({ secret, kind }) => secret && kind !== 'asset');
    if (diverted) return { outcome: 'unapproved_origin', origin: diverted.origin };
    if (sight.basic && this.#asked.basic) return { outcome: 'wrong_password' };
    if (sight.challenge) return (await visit.outwait(sight)) ?? { outcome: 'captcha' };
    const push = this.#pushChosen && sight.sparse && !sight.signOutLink ? endOfPush(sight) : undefined;
    if (push) return { outcome: 'code_needed', push };
    const code = this.#codeAskedBy(sight);
    const key =
      (code && visit.task.nextCode) || sight.loginForm
        ? undefined
        : this.#tried.take(sight, visit.passkey?.ways(sight) ?? []);
    if (key) return this.#press(key);
    if (code) return this.#answerCode(sight, code);
    if (this.#linkComesByMail(sight))
      return (await this.#useMail(sight)) ?? (sight.signOutLink ? sight : { outcome: 'code_needed' });
    const asShown = sight.hasPassword || sight.signOutLink ? undefined : await this.#shown?.next();
    const answered = asShown ?? (await answerQuestions(visit, sight));
    if (answered) return answered;
    if (this.#stillAsks(sight)) return this.#judgeForm(sight);
    const control = this.#tried.take(sight, this.#waysOn(sight));
    if (control) return this.#press(control);
    const awaited = this.#personNeeded(sight)?.push;
    // A page that offers to sign out may be the site's own, and only speak of a notification.
    const isDoubtful = sight.signOutLink && !awaited?.number && !this.#pushChosen;
    if (awaited && !(isDoubtful && this.#tried.add(sight, 'doubt push'))) return this.#leaveWaiting(sight, awaited);
    if (!this.#personNeeded(sight) && this.#isUnfinished(sight) && this.#tried.add(sight, 'wait')) {
      return visit.lookUntil(sight, (now) => now.text !== sight.text || !this.#isUnfinished(now));
    }
    return this.#conclude(sight);
  }

  /** Ends on a page that waits for a phone, and leaves it as it is. Whoever holds it from here on does the waiting. */
  async #leaveWaiting(sight: Sight, push: Push): Promise<Next> {
    this.#accepted = true;
    const lacksNumber = (now: Sight): boolean => {
      const awaited = this.#personNeeded(now)?.push;
      return !!awaited && !awaited.number;
    };
    if (!push.number && this.#tried.add(sight, 'wait for number'))
      return this.#visit.lookUntil(sight, (now) => !lacksNumber(now), NUMBER_MS);
    return { outcome: 'code_needed', push: endOfPush(sight) ?? push };
  }

  /** Whether going to the wanted page now would cut the sign-in short. */
  #isUnfinished(sight: Sight): boolean {
    const said = newLines(this.#asked, sight);
    const saysSo = said.length > 0 ? said.every((line) => BUSY.test(plain(line.text))) : !this.#visit.submission;
    const working = saysSo && sight.documentId === this.#asked.documentId;
    return working || isUnderWay(sight) || this.#visit.inPopup || !this.#visit.task.inside(sight.url);
  }

  /** Some forms add a field for the code under the password, once that is right. */
  #codeAskedBy(sight: Sight): SeenForm | undefined {
    const { form } = sight;
    const added = form?.hasCode && !this.#asked.form?.hasCode && !form.captcha;
    const sameDocument = form?.expected.documentId === this.#asked.form?.expected.documentId;
    if (form?.kind === 'password') return added && sameDocument ? form : undefined;
    return this.#codes > 0 && sight.signOutLink && samePage(sight.url, this.#visit.task.url)
      ? undefined
      : codeForm(sight);
  }

  async #answerCode(sight: Sight, form: SeenForm): Promise<Next> {
    this.#accepted = true;
    const { task } = this.#visit;
    const byMail = codeComesByMail(task, sight);
    const wrongKind = !byMail && wantsSentCode(sight);
    const detour = this.#tried.take(sight, [
      ...(OFFER.test(sight.text) ? controlsFor(sight, 'skip') : []),
      ...(wrongKind && task.nextCode ? waysToCode(sight) : []),
      ...(!byMail && (wrongKind || !task.nextCode) ? this.#waysToMail(sight) : []),
    ]);
    if (detour) return this.#press(detour);
    // Some pages take a code while they wait for the phone.
    const push = !byMail && (wrongKind || !task.nextCode) ? pushAwaitedBy(sight, task.redactor) : undefined;
    if (push) return { outcome: 'code_needed', push };
    const detail = this.#codes > 0 ? detailOf(this.#asked, sight) : undefined;
    if (wrongKind || this.#codes >= MOST_CODES || HINDERED.test(plain(detail ?? '')))
      return { outcome: 'code_needed', detail };
    this.#codes++;
    const answer = byMail ? await this.#useMail(sight, form) : await sendCode(this.#visit, sight, form);
    return answer ?? { outcome: 'code_needed', detail };
  }

  #linkComesByMail(sight: Sight): boolean {
    const { task } = this.#visit;
    if (!task.mail || this.#mailAwaited) return false;
    const isContent = sight.signOutLink && (!sight.sparse || samePage(sight.url, task.url));
    return sight === this.#asked || (!isContent && saysMailWasSent(task, this.#asked, sight));
  }

  #waysToMail(sight: Sight): SeenControl[] {
    return this.#visit.task.mail && !this.#mailAwaited ? controlsFor(sight, 'use_mail', 'other_way') : [];
  }

  /** Enters the code or opens the link that the site sends. Gives nothing if none comes. */
  async #useMail(sight: Sight, form?: SeenForm): Promise<Sight | undefined> {
    const visit = this.#visit;
    this.#accepted = this.#mailAwaited = true;
    const sent = await awaitMail(visit, form);
    if (!(sent instanceof URL)) return sent && form && sendCode(visit, sight, form, sent);
    const landing = await visit.open(sent);
    // Mail scanners open links, so many lead to a page with one more button.
    const asksToConfirm =
      landing?.sparse && !landing.signOutLink && !landing.form && !samePage(landing.url, visit.task.url);
    const [confirm] = asksToConfirm ? controlsFor(landing, 'agree', 'sign_in', 'maybe_sign_in') : [];
    return confirm ? visit.press(confirm) : landing;
  }

  #stillAsks(sight: Sight): boolean {
    const { form, loginForm, signOutLink } = sight;
    // An offer to add a recovery address has a field like a username's.
    if (form?.kind === 'username' && OFFER.test(sight.text) && controlsFor(sight, 'skip').length > 0) return false;
    const stayed = form?.kind === 'password' && form.expected.documentId === this.#asked.form?.expected.documentId;
    return !!form && (loginForm || (stayed && signOutLink === this.#asked.signOutLink));
  }

  async #judgeForm(sight: Sight): Promise<Next> {
    const visit = this.#visit;
    const judge = (now: Sight): Failure | undefined => judgeAnswer(visit, this.#asked, now);
    const failure = judge(sight);
    if (failure) return this.#blame(failure);
    const stayed = sight.form?.expected.documentId === this.#asked.form?.expected.documentId;
    if (stayed && this.#tried.add(sight, 'wait for form')) {
      return visit.lookUntil(
        sight,
        (now) => now.form?.kind !== sight.form?.kind || now.documentId !== sight.documentId || !!judge(now),
      );
    }
    // Only if nothing at all has left the page is it safe to send the form another way.
    const untouched = stayed && visit.exchanges.length === 0 && newLines(this.#asked, sight).length === 0;
    if (
      this.#asked.form &&
      untouched &&
      !visit.passkey?.ledOn &&
      visit.refusals.length === 0 &&
      this.#tried.add(sight, 'enter')
    ) {
      return (await visit.submit(this.#asked.form, 'aimAtField')) ?? sight;
    }
    return this.#conclude(sight);
  }

  #waysOn(sight: Sight): SeenControl[] {
    const { task } = this.#visit;
    const isStep = !task.inside(sight.url) || (sight.sparse && !samePage(sight.url, task.url));
    const offers = sight.sparse && !sight.signOutLink && (OFFER.test(sight.text) || PASSKEY.test(sight.text));
    const offersMail = sight.sparse && !sight.signOutLink && controlsFor(sight, 'use_mail').length > 0;
    const person = this.#personNeeded(sight);
    // The notification is the last choice, so no other is looked for once it has been made.
    const mayChoose = !this.#pushChosen;
    return [
      ...(!person?.push && (isStep || offers) ? controlsFor(sight, 'skip') : []),
      // Under a list of things that may be set up, "Continue" takes none of them.
      ...(offers && OFFER.test(sight.text) && OPTIONAL.test(sight.text) ? controlsFor(sight, 'agree') : []),
      ...(person && mayChoose && task.nextCode && this.#codes === 0 ? waysToCode(sight) : []),
      ...(mayChoose && (person || offersMail) ? this.#waysToMail(sight) : []),
      ...(person && !person.push && !task.isResumed ? controlsFor(sight, 'use_push').slice(0, 1) : []),
      ...(person ? [] : consents(sight, task)),
      ...(!sight.signOutLink && !task.inside(sight.url) ? controlsFor(sight, 'own_account') : []),
    ];
  }

  #personNeeded(sight: Sight): Failure | undefined {
    const { url } = this.#visit.task;
    const isContent = samePage(sight.url, url) && (sight.signOutLink || !samePage(this.#asked.url, url));
    const person = isContent ? undefined : asksForPerson(this.#visit, sight);
    if (!person || this.#accepted) return person;
    // A page that rejects the password may well recommend a passkey.
    const answer = judgeAnswer(this.#visit, this.#asked, sight);
    return answer?.outcome === 'wrong_password' && !answer.isGuess && !person.push ? undefined : person;
  }

  #press(control: SeenControl): Promise<Sight> {
    this.#accepted = true;
    this.#pushChosen ||= control.purpose === 'use_push';
    return this.#visit.press(control);
  }

  async #conclude(sight: Sight): Promise<Next> {
    const visit = this.#visit;
    const person = this.#personNeeded(sight);
    // Looking elsewhere would take away the page on which a person can go on.
    if (person && !sight.signOutLink) return person;
    const answer = judgeAnswer(visit, this.#asked, sight);
    const failure = person ?? this.#blame(answer ?? judgeSilence(visit, this.#asked, sight));
    if (answer?.outcome === 'wrong_password' && sight.sparse && !sight.signOutLink) return failure;
    const { signedIn, page } = await verify(visit, this.#signedOut, sight);
    if (page && this.#isAnotherStep(page, signedIn) && this.#tried.add(page, 'resume')) return page;
    return signedIn ? 'signed_in' : failure;
  }

  /** A site may put its next question only when the wanted page is asked for. */
  #isAnotherStep(page: Sight, signedIn: boolean): boolean {
    if (page.loginForm) return false;
    const asks = !signedIn && !!(codeForm(page) ?? this.#personNeeded(page));
    return asks || this.#waysOn(page).some((control) => !this.#tried.has(page, control));
  }

  /** A rejection is the password's fault only if a password form was the last thing sent. */
  #blame(failure: Failure): Failure {
    const passwordAtFault = this.#visit.submitted && !this.#accepted && !this.#asked.basic;
    if (failure.outcome !== 'wrong_password' || passwordAtFault) return failure;
    return { ...failure, outcome: this.#codes > 0 ? 'code_needed' : 'sign_in_unverified' };
  }
}

function isSight(next: Next): next is Sight {
  return typeof next === 'object' && 'url' in next;
}
