import { deepElementAt, eachChild } from '../../view/page/deep.ts';
import { hasSuspects, noteHost } from '../../view/page/embedded.ts';
import { type PageFacts, readFacts } from '../../walls/facts.ts';
import { rateUsername } from '../../walls/forms.ts';
import type { SignOut } from '../../walls/links.ts';
import { plain } from '../../walls/words.ts';
import type { FormView, FrameView, Line } from '../view.ts';
import { describeBotCheck, needsCaptcha } from './captcha.ts';
import { digitsOf, findCodeForm } from './code-form.ts';
import { type Control, findControls } from './controls.ts';
import { fieldOf, formOf, lineage, linkOf } from './describe.ts';
import { type Form, isSignInPage } from './form.ts';
import { findPasswordForm, findUsernameForm } from './login-form.ts';
import { isPassword, isSparse, type Scan, scanPage, styledButtons } from './scan.ts';
import { submitsForm } from './submit-button.ts';

type Suspects = { hasSuspects: boolean };

const MOST_BUTTONS = 10;
const MOST_LINES = 300;
const INLINE = /^(?:a|b|i|u|em|strong|span|code|small|font|mark|slot)$/;
const ERROR = /err(?:or)?\b|error|danger|invalid|fail|negative|warn/i;
export const documentId = Math.random();
let surveyed: Control[] = [];

/** Says whether this frame asks to sign in, as cheaply as possible. */
export function glance(): PageFacts & Suspects {
  const scan = scanPage();
  const { facts } = look(scan);
  return { ...facts, ...noteSuspects(scan, facts) };
}

/** Describes everything in this frame that a sign-in can use. `username` finds its tile in an account chooser. */
export function survey(username: string): FrameView & Suspects {
  const scan = scanPage();
  const { facts, signOut, form } = look(scan);
  const sparse = isSparse(scan);
  const isApplication = facts.signOutLink && !sparse && !form;
  // Of a signed-in page only a consent button matters, and the page may be a table of thousands of links.
  const candidates = isApplication
    ? scan.clickables.filter(submitsForm).slice(0, MOST_BUTTONS)
    : [...scan.clickables, ...styledButtons(scan.elements)];
  surveyed = findControls(candidates, scan, form, plain(username));
  return {
    ...facts,
    ...noteSuspects(scan, facts),
    origin,
    documentId,
    form: form && viewOf(form, scan),
    controls: surveyed.map(({ purpose, words }, id) => ({ id, purpose, words })),
    lines: readLines(),
    signOut,
    sparse,
    lively: !!document.querySelector('script,iframe,meta[http-equiv=refresh i],[onload],[onclick],[onsubmit]'),
    hasPassword: scan.fields.some(isPassword),
  };
}

/** A control of the last survey. */
export function controlAt(id: number): Element | undefined {
  return surveyed[id]?.element;
}

/** The step that the page asks for now. Pages redraw their fields, so it is found afresh for every action. */
export function currentForm(): Form | undefined {
  return look(scanPage()).form;
}

/** The origin that a form posts to. One that only a script sends counts as posting to its own. */
export function actionOf(form: Form): string {
  const action = form.submit?.getAttribute('formaction') ?? formOf(form.anchor)?.getAttribute('action');
  const url = action ? URL.parse(action, document.baseURI) : null;
  return url?.protocol.startsWith('http') ? url.origin : origin;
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
      return !!form && form.kind !== 'code' && !form.doubtful;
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

function viewOf(form: Form, scan: Scan): FormView {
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
  };
}

function isCovered({ anchor, box }: Form): boolean {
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
