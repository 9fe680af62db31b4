import { deepElementAt, eachChild } from '../../view/page/deep.ts';
import { hasSuspects, noteHost } from '../../view/page/embedded.ts';
import { type PageFacts, readFacts } from '../../walls/facts.ts';
import { OTHER_PASSWORD } from '../../walls/field-words.ts';
import { MOST_CANDIDATES, rateUsername } from '../../walls/forms.ts';
import { SIGN_IN_ADDRESS, SIGN_IN_QUERY, type SignOut } from '../../walls/links.ts';
import { plain, SIGN_IN, THROUGH } from '../../walls/words.ts';
import type { Destination, Expected, FormView, FrameView, Line } from '../view.ts';
import { describeBotCheck, needsCaptcha } from './captcha.ts';
import { digitsOf, findCodeForm } from './code-form.ts';
import { findConfirmation } from './confirmation.ts';
import { type Control, findControls } from './controls.ts';
import { fieldOf, formOf, labelOf, lineage, linkOf } from './describe.ts';
import { findExtras } from './extras.ts';
import { type AnyForm, type Form, isSignInPage } from './form.ts';
import { asksForTenant, findPasswordForm, findUsernameForm } from './login-form.ts';
import { isMasked } from './masking.ts';
import { findQuestionForm } from './question-form.ts';
import { isSparse, type Scan, scanPage, styledButtons } from './scan.ts';
import { submitsForm } from './submit-button.ts';
import { tryWaking } from './wake.ts';

type Suspects = { hasSuspects: boolean };

const MOST_BUTTONS = 10;
const MOST_LINES = 300;
const INLINE = /^(?:a|b|i|u|em|strong|span|code|small|font|mark|slot)$/;
const ERROR = /err(?:or)?\b|error|danger|invalid|fail|negative|warn/i;
export const documentId = Math.random();
let surveyed: Control[] = [];

export interface Glance extends PageFacts {
  /** The confirmation that a frame is, if the page around it offers to sign out. */
  besideSignOut?: PageFacts['confirmation'];
}

/** Says whether this frame asks to sign in, as cheaply as possible. */
export function glance(): Glance & Suspects {
  const scan = scanPage();
  const { facts } = look(scan);
  const confirmation = findConfirmation(scan, facts.signOutLink)?.kind;
  const besideSignOut = confirmation ?? (window === top ? undefined : findConfirmation(scan, true)?.kind);
  return { ...facts, confirmation, besideSignOut, ...noteSuspects(scan, facts) };
}

/** Describes everything in this frame that a sign-in can use. `username` finds its tile in an account chooser. */
export async function survey(username: string, labels: readonly string[] = []): Promise<FrameView & Suspects> {
  const scan = await scanAwake(labels);
  const { facts, signOut, form } = look(scan);
  const sparse = isSparse(scan);
  const isApplication = facts.signOutLink && !sparse && !form;
  // Of a signed-in page only a consent button matters, and the page may be a table of thousands of links.
  const candidates = isApplication
    ? scan.clickables.filter(submitsForm).slice(0, MOST_BUTTONS)
    : [...scan.clickables, ...styledButtons(scan.elements)];
  surveyed = findControls(withoutPasswordChanges(candidates, scan), scan, form, plain(username));
  const asked = sparse || !facts.signOutLink ? findQuestionForm(scan, form) : undefined;
  // A chooser marks its options as required, and is still no field that the login lacks.
  const question = asked?.topic === 'unknown' && surveyed.some(({ isOption }) => isOption) ? undefined : asked;
  return {
    ...facts,
    ...noteSuspects(scan, facts),
    origin,
    documentId,
    form: form && viewOf(form, scan),
    question: question && { ...viewOf(question, scan), topic: question.topic },
    controls: surveyed.map(({ element, purpose, words }, id) => ({ id, purpose, words, ...destinationOf(element) })),
    lines: readLines(),
    signOut,
    sparse,
    lively: !!document.querySelector('script,iframe,meta[http-equiv=refresh i],[onload],[onclick],[onsubmit]'),
    hasPassword: scan.fields.some(isMasked),
  };
}

/** The form of a page that `glance` has found to be a confirmation, with what it takes to find it again. */
export function confirmationForm(): (FormView & { expected: Expected; hasUsername: boolean }) | undefined {
  const scan = scanPage();
  const form = findConfirmation(scan, true);
  if (!form) return undefined;
  const expected = { documentId, origin, kind: form.kind, action: actionOf(form), labels: [], isConfirmation: true };
  return { ...viewOf(form, scan), fields: [], expected, hasUsername: !!form.username };
}

/** A control of the last survey. */
export function controlAt(id: number): Control | undefined {
  return surveyed[id];
}

/** The step that the page asks for now. Pages redraw their fields, so it is found afresh for every action. */
export function currentForm(scan: Scan): Form | undefined {
  return look(scan).form;
}

/** The form that was checked, if the page still shows it. */
export function formAs(expected: Expected): AnyForm | undefined {
  if (documentId !== expected.documentId || origin !== expected.origin) return undefined;
  const scan = scanPage(expected.labels);
  const shown = expected.isConfirmation ? findConfirmation(scan, true) : currentForm(scan);
  const form = expected.kind === 'question' ? findQuestionForm(scan, shown) : shown;
  return form?.kind === expected.kind && actionOf(form) === expected.action ? form : undefined;
}

/** The origin that a form posts to. One that only a script sends counts as posting to its own. */
export function actionOf(form: AnyForm): string {
  const action = form.submit?.getAttribute('formaction') ?? formOf(form.anchor)?.getAttribute('action');
  const url = action ? URL.parse(action, document.baseURI) : null;
  return url?.protocol.startsWith('http') ? url.origin : origin;
}

/** Only where a sign-in is likely: a page of an application is left as it is. */
async function scanAwake(labels: readonly string[]): Promise<Scan> {
  const scan = scanPage(labels);
  if (scan.asleep.length === 0) return scan;
  const isLikely = [...scan.fields, ...scan.asleep].some(isMasked) || isSparse(scan) || isSignInPage();
  return isLikely && (await tryWaking(scan.asleep)) ? scanPage(labels) : scan;
}

/** The button of a form for a new password may say "Log in". */
function withoutPasswordChanges(buttons: Element[], { fields }: Scan): Element[] {
  const isNew = (field: HTMLInputElement): boolean => isMasked(field) && OTHER_PASSWORD.test(fieldOf(field).label);
  const forms = new Set(
    fields
      .slice(0, MOST_CANDIDATES)
      .filter(isNew)
      .map(({ form }) => form),
  );
  return forms.size > 0 ? buttons.filter((button) => !submitsForm(button) || !forms.has(button.form)) : buttons;
}

function destinationOf(control: Element): Destination {
  const label = labelOf(control);
  const link = control instanceof HTMLAnchorElement && control.protocol.startsWith('http') ? control : undefined;
  const asksThere = SIGN_IN_QUERY.test(link?.search ?? '');
  // An icon has only its address to say what it is.
  const saysSo = label ? SIGN_IN.test(label) || THROUGH.test(label) : SIGN_IN_ADDRESS.test(link?.href ?? '');
  return { saysSignIn: saysSo || asksThere, leadsTo: link && link.origin !== origin ? link.origin : undefined };
}

function look(scan: Scan): { facts: PageFacts; signOut: SignOut; form?: Form } {
  let form: Form | undefined;
  const found = readFacts({
    links: scan.clickables.map(linkOf),
    actions: [...document.querySelectorAll('form[action]')].map((each) => each.getAttribute('action') ?? ''),
    linkCount: scan.clickables.length,
    isAboutSignIn: isSignInPage,
    asksToSignIn(signedIn) {
      form = findPasswordForm(scan, signedIn) ?? findFirstOrLastStep(scan, signedIn);
      return form ? form.kind !== 'code' && !form.doubtful : !signedIn && asksForTenant(scan);
    },
    botCheck: () => describeBotCheck(scan),
  });
  return { ...found, form };
}

/** Closed shadow roots cost a round trip, so they are looked for only when the rest of the page tells nothing. */
function noteSuspects(scan: Scan, { loginForm, signOutLink }: PageFacts): Suspects {
  if (!loginForm && !signOutLink) scan.elements.forEach(noteHost);
  return { hasSuspects: hasSuspects() };
}

function findFirstOrLastStep(scan: Scan, signedIn: boolean): Form | undefined {
  const code = findCodeForm(scan);
  const username = signedIn ? undefined : findUsernameForm(scan);
  if (!code || !username) return code ?? username;
  if (code.code.includes(username.anchor))
    return code.doubtful && rateUsername(fieldOf(username.anchor)) > 0 ? username : code;
  const comesFirst = scan.fields.indexOf(username.anchor) < scan.fields.indexOf(code.anchor);
  return comesFirst && !username.anchor.value ? username : code;
}

export function viewOf(form: AnyForm, scan: Scan): FormView {
  const { kind, score, doubtful } = form;
  return {
    kind,
    score,
    doubtful,
    action: actionOf(form),
    hasCode: form.code.length > 0,
    digits: digitsOf(form.code),
    captcha: needsCaptcha(form, scan),
    covered: isCovered(form),
    showsText: kind === 'password' && !isMasked(form.anchor as HTMLInputElement),
    passwordLabel: kind === 'password' ? fieldOf(form.anchor as HTMLInputElement).label : undefined,
    fields: findExtras(form, scan).map(({ element: _, choices: __, ...field }) => field),
  };
}

function isCovered({ anchor, box }: AnyForm): boolean {
  const above = lineage(anchor);
  const modal = document.querySelector(':modal');
  if (above.some((element) => element.hasAttribute('inert')) || (modal && !above.includes(modal))) return true;
  const { x, y, width, height } = anchor.getBoundingClientRect();
  const top = deepElementAt(x + width / 2, y + height / 2);
  return !!top && !lineage(top).includes(box);
}

/** The start of the visible text, a block to a line. */
function readLines(): Line[] {
  const lines: Line[] = [];
  let open: Line | undefined;
  const visit = (node: Node, error: boolean): void => {
    if (node instanceof Text) {
      if (!open && node.data.trim()) {
        open = { text: '', error };
        lines.push(open);
      }
      if (open) Object.assign(open, { text: open.text + node.data, error: open.error || error });
    }
    if (!(node instanceof Element) || lines.length > MOST_LINES || !isDrawn(node)) return;
    const inline = INLINE.test(node.localName);
    if (!inline) open = undefined;
    // A form that has an error somewhere is not itself the message.
    const marked =
      ERROR.test(`${node.getAttribute('class')} ${node.getAttribute('id')}`) && !node.querySelector('input');
    eachChild(node, (child) => visit(child, error || marked));
    if (!inline) open = undefined;
  };
  if (document.body) visit(document.body, false);
  return lines.map(({ text, error }) => ({ text: text.replace(/\s+/g, ' ').trim(), error }));
}

function isDrawn(element: Element): boolean {
  return element.checkVisibility() || getComputedStyle(element).display === 'contents';
}
