// Steps that ask for a login's further fields and nothing else, before the password or after it.
import { plain, REJECTED } from '../walls/words.ts';
import {
  complaintAbout,
  fieldNeeded,
  fillFields,
  guardingFields,
  lackedBy,
  originRefused,
  storedIn,
} from './fields.ts';
import { whileHeld } from './hold.ts';
import { detailOf, judgeAnswer } from './reasons.ts';
import { controlsFor, newLines, type SeenForm, type SeenQuestion, type Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { AskedField } from './view.ts';
import type { Visit } from './visit.ts';

interface Asked {
  /** The labels that have had their answer. None gets a second one. */
  answered: Set<string>;
  /** The page and form on which the password was sent, until another step has followed. */
  password?: { sight: Sight; form: SeenForm };
  probed?: boolean;
}

const askedIn = new WeakMap<Visit, Asked>();

function asked(visit: Visit): Asked {
  const state = askedIn.get(visit) ?? { answered: new Set() };
  askedIn.set(visit, state);
  return state;
}

/** Notes the form that takes the password, so that the site's answer can be held against its fields. */
export function notePasswordForm(visit: Visit, sight: Sight, form: SeenForm): void {
  asked(visit).password = { sight, form };
}

/** Whether a page plainly stops a sign-in to ask for a further field. It is then no page of the signed-in site. */
function asksQuestion({ question, signOutLink, sparse }: Sight): boolean {
  if (!question || question.topic === 'unknown') return false;
  const isSecret = question.fields.some(({ kind }) => kind === 'secret');
  // Half way in, a site may offer to sign out. But so does a page with a form for a new customer's company.
  if (signOutLink) return sparse && (isSecret || (!question.doubtful && question.topic === 'stored'));
  return !question.doubtful || (sparse && isSecret);
}

/** Answers a step after the password that asks for one of the login's fields. Gives nothing if the page is no such step. */
export async function answerQuestions(visit: Visit, sight: Sight): Promise<Sight | Failure | undefined> {
  const state = asked(visit);
  const reaction = state.password && (await reactToForm(visit, state.password.form, state.password.sight, sight));
  if (reaction) return reaction;
  const { question } = sight;
  // A lone PIN that took the password is back because that was wrong.
  const isSameForm = sight.form?.kind === 'password' && state.password?.sight.question?.topic === 'pin';
  if (!question || isSameForm || question.fields.every(({ need, stored }) => need !== 'yes' && !stored))
    return undefined;
  if (question.topic !== 'stored' && controlsFor(sight, 'skip').length > 0) return undefined;
  if (state.password && newLines(state.password.sight, sight).some(({ text }) => REJECTED.test(plain(text))))
    return undefined;
  if (!asksQuestion(sight)) return probe(visit, sight, question);
  state.password = undefined;
  return answerQuestion(visit, sight, question);
}

/** Fills a step and sends it, once. Gives the page that follows. */
export async function answerQuestion(visit: Visit, sight: Sight, form: SeenForm): Promise<Sight | Failure> {
  const { task } = visit;
  const origin = originRefused(task, form);
  if (origin) return { outcome: 'unapproved_origin', origin };
  const lacked = lackedBy(task, form.fields);
  if (lacked.length > 0) return fieldNeeded(lacked);
  const { answered } = asked(visit);
  const given = [...storedIn(task, form, 'plain'), ...storedIn(task, form, 'secret')];
  if (given.length > 0 && given.every(({ label }) => answered.has(label)))
    return { outcome: 'sign_in_unverified', detail: 'The site asked again for what it had been given.' };
  for (const { label } of given) answered.add(label);

  return guardingFields(visit, form, async () => {
    visit.beginStep();
    const stopped = await fillStep(visit, form, given);
    if (stopped) return stopped;
    if (form.captcha) return { outcome: 'captcha' };
    const refusals = visit.refusals.length;
    const sent = (await visit.submit(form)) ?? (await visit.look());
    const stays = (now: Sight): boolean => {
      const again = form.kind === 'question' ? now.question : now.form;
      return given.some(({ label }) => again?.fields.some((field) => field.label === label));
    };
    const judge = (now: Sight): Failure | undefined =>
      judgeAnswer(visit, sight, { ...now, form: now.form ?? now.question });
    const after = await visit.lookUntil(sent, (now) => !stays(now) || visit.refusals.length > refusals || !!judge(now));
    const diverted = visit.refusals.slice(refusals).find(({ secret, kind }) => secret && kind !== 'asset');
    if (diverted) return { outcome: 'unapproved_origin', origin: diverted.origin };
    // After a wrong answer some sites put another question, or their first form.
    const isRefused = !after.signOutLink && newLines(sight, after).some(({ text }) => REJECTED.test(plain(text)));
    if (!stays(after) && !isRefused) return after;
    const failure = judge(after) ?? { outcome: 'wrong_password', detail: detailOf(sight, after) };
    return failure.outcome === 'wrong_password' ? rejection(visit, given, failure.detail) : failure;
  });
}

/** Before any secret has been sent, a wrong company is only a field to mend. Afterwards each try counts against the account. */
function rejection({ submitted }: Visit, given: AskedField[], detail: string | undefined): Failure {
  const needed = fieldNeeded(given, detail);
  return submitted || given.some(({ kind }) => kind === 'secret') ? { ...needed, outcome: 'wrong_password' } : needed;
}

async function fillStep(visit: Visit, form: SeenForm, fields: AskedField[]): Promise<Failure | undefined> {
  // A list may send its form as soon as something is chosen, so only secrets are typed with the page held.
  const secrets = fields.filter(({ kind }) => kind === 'secret');
  const refused = await fillFields(
    visit,
    form,
    fields.filter((field) => !secrets.includes(field)),
  );
  if (refused?.length) return fieldNeeded(refused);
  return secrets.length > 0 ? typeSecretFields(visit, form, secrets) : undefined;
}

/** Types secret fields as the password is typed: with the page held. The caller has put them under guard. */
export function typeSecretFields(visit: Visit, form: SeenForm, fields: AskedField[]): Promise<Failure | undefined> {
  return whileHeld(visit, form, async () => (await fillFields(visit, form, fields))?.length === 0);
}

/** The password's form is still there: it may complain of a field that was left empty, or have grown one. */
async function reactToForm(
  visit: Visit,
  sent: SeenForm,
  before: Sight,
  now: Sight,
): Promise<Sight | Failure | undefined> {
  const complaint = complaintAbout(visit.task, sent, before, now);
  if (complaint) {
    // The page's own check has kept the form from being sent.
    if (visit.exchanges.length === 0) visit.submitted = false;
    return complaint;
  }
  const { form } = now;
  if (form?.kind !== 'password' || form.expected.documentId !== sent.expected.documentId) return undefined;
  const added = form.fields.filter(({ label, stored }) => stored && !sent.fields.some((old) => old.label === label));
  if (added.length === 0 || newLines(before, now).some(({ text }) => REJECTED.test(plain(text)))) return undefined;
  asked(visit).password = undefined;
  return answerQuestion(visit, now, { ...form, fields: added });
}

/** A form that could be anything is a step of the sign-in if the site shows it in place of the wanted page. */
async function probe(visit: Visit, sight: Sight, question: SeenQuestion): Promise<Sight | Failure | undefined> {
  const { task } = visit;
  const state = asked(visit);
  const isWanted = (page: Sight): boolean => page.url.pathname === task.url.pathname && page.method === 'GET';
  if (state.probed || !sight.sparse || sight.signOutLink || isWanted(sight)) return undefined;
  // The answer to a form cannot be loaded again, and only a stored field is worth that much trust.
  if (sight.method !== 'GET' || !task.inside(sight.url) || visit.inPopup) {
    const saysNothingElse =
      question.topic === 'stored' ||
      question.topic === 'tenant' ||
      question.fields.some(({ kind, need }) => need === 'yes' && kind !== 'text');
    return saysNothingElse ? answerQuestion(visit, sight, question) : undefined;
  }
  state.probed = true;
  const page = await visit.open(task.url);
  if (!page || (!page.loginForm && page.url.pathname !== sight.url.pathname)) return page;
  const again = page.url.pathname === sight.url.pathname ? page : await visit.open(sight.url);
  state.password = undefined;
  return again?.question ? answerQuestion(visit, again, again.question) : again;
}
