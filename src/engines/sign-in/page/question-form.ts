import { isVisible } from '../../view/page/visible.ts';
import { KNOWLEDGE, PIN, REALM, TENANT } from '../../walls/field-words.ts';
import { changesPassword, isForMore, isTenant } from '../../walls/forms.ts';
import { PASSWORD, plain, SIGN_IN, SIGN_IN_NAME } from '../../walls/words.ts';
import { matchLabels } from '../labels.ts';
import type { QuestionView } from '../view.ts';
import { fieldOf } from './describe.ts';
import { controlsIn, isMarkedRequired, namesFor } from './extras.ts';
import { boxAround, type Form, isSignInPage } from './form.ts';
import { stepOf } from './login-form.ts';
import type { Scan } from './scan.ts';
import { findSubmit } from './submit-button.ts';

/** With more to fill in, a page is a form of the application. */
const MOST_CONTROLS = 6;
const TOPICS = ['stored', 'knowledge', 'tenant', 'pin', 'unknown'] as const;

export type QuestionForm = Form<HTMLElement> & Pick<QuestionView, 'topic'>;

/** A step that asks for neither the username nor the password, on a page whose likeliest form is `other`. */
export function findQuestionForm(scan: Scan, other: Form | undefined): QuestionForm | undefined {
  if (scan.fields.length > MOST_CONTROLS || (other && !mayBeQuestion(other))) return undefined;
  const controls = controlsIn(scan.elements, scan);
  if (controls.length > MOST_CONTROLS) return undefined;
  const topics = controls.map((control) => topicOf(control, scan));
  const topic = TOPICS.find((each) => topics.includes(each));
  const asked = controls.filter((_, index) => topic && topics[index] === topic);
  const anchor = asked.findLast((control) => scan.fields.includes(control as HTMLInputElement)) ?? asked.at(-1);
  if (!topic || !anchor || (other && !other.doubtful && !asked.includes(other.anchor))) return undefined;
  const submit = findSubmit(anchor, scan);
  const box = boxAround(anchor, asked[0], submit);
  const step = stepOf({ anchor, submit, box }, scan);
  const hasMore = [...box.querySelectorAll('textarea:not([name*=captcha])')].some(isVisible);
  if (isForMore(step.button) || changesPassword(step) || hasMore) return undefined;
  const isSignIn = SIGN_IN.test(step.button) || SIGN_IN_NAME.test(step.names) || isSignInPage();
  return { kind: 'question', anchor, submit, box, code: [], score: 0, doubtful: !isSignIn, topic };
}

/** A lone PIN looks like a password or a code. */
function mayBeQuestion({ kind, anchor, username, code, doubtful }: Form): boolean {
  if (kind === 'password') return !username && !PASSWORD.test(fieldOf(anchor).label) && PIN.test(fieldOf(anchor).words);
  return doubtful && code.length < 2;
}

function topicOf(control: HTMLElement, { labels, fields }: Scan): QuestionView['topic'] | undefined {
  const names = namesFor(control);
  if (labels.some((label) => matchLabels([names], [label])[0])) return 'stored';
  const said = plain(names.captions.join(' '));
  const field = fields.find((each) => each === control);
  if (field) {
    const { words } = fieldOf(field);
    if (KNOWLEDGE.test(words)) return 'knowledge';
    if (isTenant(fieldOf(field)) || REALM.test(said)) return 'tenant';
    if (PIN.test(words)) return 'pin';
    if (/[?？]$/.test(said)) return isSignInPage() ? 'knowledge' : 'unknown';
  } else if (control.matches('select') && (TENANT.test(said) || REALM.test(said))) return 'tenant';
  return isMarkedRequired(control) ? 'unknown' : undefined;
}
