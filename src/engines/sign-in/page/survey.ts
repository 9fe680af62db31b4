import { deepElementAt } from '../../view/page/deep.ts';
import { hasSuspects, noteHost } from '../../view/page/embedded.ts';
import type { FormView, FrameView, Glance, SignOut } from '../view.ts';
import { plain } from '../words.ts';
import { isChallengePage, needsCaptcha } from './captcha.ts';
import { digitsOf, findCodeForm } from './code-form.ts';
import { type Control, findControls } from './controls.ts';
import { formOf, lineage } from './describe.ts';
import { type Form, isSignInPage, rateUsername } from './form.ts';
import { readLines } from './lines.ts';
import { findLinks } from './links.ts';
import { findPasswordForm } from './password-form.ts';
import { isPassword, isSparse, type Scan, scanPage, styledButtons } from './scan.ts';
import { submitsForm } from './submit-button.ts';
import { findUsernameForm } from './username-form.ts';

type Suspects = { hasSuspects: boolean };

const MOST_BUTTONS = 10;
export const documentId = Math.random();
let surveyed: Control[] = [];

/** Says whether this frame asks to sign in, as cheaply as possible. */
export function glance(): Glance & Suspects {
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

function look(scan: Scan): { facts: Glance; signOut: SignOut; form?: Form } {
  const { signInLink, signOut, chooser } = findLinks(scan.clickables);
  // Around a form that asks to sign in, a hidden sign-out link is part of a frame that every page shares.
  const signedIn = signOut === 'shown' || (signOut === 'hidden' && !signInLink && !isSparse(scan) && !isSignInPage());
  const form = findPasswordForm(scan, signedIn) ?? findFirstOrLastStep(scan, signedIn);
  const asks = !!form && form.kind !== 'code' && !form.doubtful;
  const loginForm = asks || (chooser && !signedIn && isSparse(scan));
  const signOutLink = signOut === 'shown' || (signOut === 'hidden' && !signInLink && !asks);
  const challenge = !asks && !signOutLink && isChallengePage(scan);
  return { facts: { loginForm, signInLink, signOutLink, challenge }, signOut, form };
}

/** Closed shadow roots cost a round trip, so they are looked for only when the rest of the page tells nothing. */
function noteSuspects(scan: Scan, { loginForm, signOutLink }: Glance): Suspects {
  if (!loginForm && !signOutLink) scan.elements.forEach(noteHost);
  return { hasSuspects: hasSuspects() };
}

function findFirstOrLastStep(scan: Scan, signedIn: boolean): Form | undefined {
  const code = findCodeForm(scan);
  const username = signedIn ? undefined : findUsernameForm(scan);
  if (!code || !username) return code ?? username;
  if (code.code.includes(username.anchor)) return code.doubtful && rateUsername(username.anchor) > 0 ? username : code;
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
