import type { Confirmation } from '../../../contract/session.ts';
import { deepElementAt, eachChild } from '../../view/page/deep.ts';
import { isVisible } from '../../view/page/visible.ts';
import {
  confirmationIn,
  isAsked,
  isForUsername,
  isPrompt,
  LONGEST_PROMPT,
  type Region,
} from '../../walls/confirmation.ts';
import { isCodeField, MOST_CANDIDATES } from '../../walls/forms.ts';
import { findBoxes } from './code-form.ts';
import { fieldOf, lineage } from './describe.ts';
import { boxAround, type Form, fieldsIn } from './form.ts';
import { stepOf } from './login-form.ts';
import { isMasked } from './masking.ts';
import { type Scan, scanPage } from './scan.ts';
import { findSubmit } from './submit-button.ts';

const DIALOG = 'dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]';
const AROUND = 'nav,header,footer,aside,a,button,[role=navigation],[role=banner],[role=contentinfo]';
const SMALLEST_QR_CODE_PX = 100;

/**
 * The form of a page or dialog that only wants the password or a code.
 *
 * @param signOutLink The page offers to sign out.
 */
export function findConfirmation(scan: Scan, signOutLink: boolean): (Form & { kind: Confirmation }) | undefined {
  const candidates = [...new Set([...scan.fields.slice(0, MOST_CANDIDATES), ...scan.fields.slice(-MOST_CANDIDATES)])];
  const maySay = (field: HTMLInputElement): boolean =>
    isMasked(field) || field.maxLength === 1 || isCodeField(fieldOf(field));
  // A dialog is drawn last, and may lie over a form with passwords of its own.
  const last = candidates.findLast(maySay);
  if (!last) return undefined;
  const area = areaAround(last);
  const asked = askedIn(area, scan);
  const boxes = findBoxes(asked, scan);
  const anchor = boxes?.at(-1) ?? asked.find(isMasked) ?? last;
  const others = asked.filter((field) => field !== anchor && !boxes?.includes(field));
  const submit = findSubmit(anchor, scan);
  const parts = { anchor, submit, box: boxAround(anchor, boxes?.[0], submit) };
  const step = { ...stepOf(parts, scan), others: others.map(fieldOf) };
  // The page behind a dialog may well be about changing the password.
  if (!area.querySelector('h1,h2,h3,h4,legend')) step.heading = '';
  const kind = confirmationIn(step, regionOf(area, anchor), { hasBoxes: boxes !== undefined, signOutLink });
  const username = others.find((field) => isForUsername(fieldOf(field)));
  const code = kind === 'code' ? (boxes ?? [anchor]) : others.filter((field) => field !== username);
  return kind && { ...parts, kind, score: 0, doubtful: false, username, code };
}

/** Whether a frame is all that its dialog, or its page's content, is for. */
export function standsAlone(frame: Element): boolean {
  const area = areaAround(frame);
  const hasRival = [...area.querySelectorAll('iframe,frame')].some((other) => other !== frame && isVisible(other));
  return isVisible(frame) && !hasRival && askedIn(area, scanPage()).length === 0 && isPrompt(regionOf(area, frame));
}

function askedIn(area: Element, scan: Scan): HTMLInputElement[] {
  return fieldsIn(area, scan).filter((field) => isAsked(fieldOf(field), field.readOnly || !!field.value));
}

/** The dialog that a field is in, by its markup or by what it covers, or else the page's content. */
function areaAround(field: Element): Element {
  const above = lineage(field);
  const main = above.find((element) => element.matches('main,[role=main]'));
  return above.find((element) => element.matches(DIALOG) || liesOverPage(element)) ?? main ?? document.body;
}

/** It is taken out of the page's flow, and either it or a veil beside it covers the window. */
function liesOverPage(element: Element): boolean {
  if (!/fixed|absolute/.test(getComputedStyle(element).position)) return false;
  const corner = deepElementAt(1, 1);
  return (corner ? lineage(corner) : []).some((veil) => {
    const { width, height } = veil.getBoundingClientRect();
    const isBeside = veil === element || veil.parentElement === element.parentElement;
    const { position } = getComputedStyle(veil);
    return isBeside && /fixed|absolute/.test(position) && width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
  });
}

function regionOf(area: Element, anchor: Element): Region {
  const region = { text: '', headings: 0, holdsMore: false, hasQrCode: false };
  const own = lineage(anchor);
  const visit = (node: Node): void => {
    if (node instanceof Text) region.text += ` ${node.data.trim()}`.trimEnd();
    if (!(node instanceof Element) || region.text.length > LONGEST_PROMPT) return;
    if (!own.includes(node)) {
      if (node.matches(AROUND) || !(node.checkVisibility() || getComputedStyle(node).display === 'contents')) return;
      if (node.matches('h1,h2,h3,h4,h5,h6')) region.headings++;
      region.holdsMore ||= node.matches('table,dl,textarea,select,[role=table],[role=grid]');
      region.hasQrCode ||= node.matches('img,svg,canvas') && isLargeSquare(node);
    }
    eachChild(node, visit);
  };
  visit(area);
  return region;
}

function isLargeSquare(picture: Element): boolean {
  const { width, height } = picture.getBoundingClientRect();
  return width >= SMALLEST_QR_CODE_PX && Math.abs(width - height) < 2;
}
