import * as rules from '../../walls/forms.ts';
import { ASIDE, identifierWords, plain } from '../../walls/words.ts';
import { closest, type Element, findAll, textOf } from './element.ts';
import { isButton } from './fields.ts';
import { isShown, listed } from './metadata.ts';
import type { Page } from './tree.ts';

const TYPED = new Set(['', 'text', 'email', 'tel', 'number', 'search', 'password']);
/** How far a field's label and heading are looked for. */
const MOST_NEIGHBOURS = 50;
const NEARBY_TEXT = 500;

/** Whether a visible form asks for an existing password, or is plainly the username step of a sign-in. */
export function hasLoginForm(page: Page, signedIn: boolean, sparse: boolean, isAboutSignIn: () => boolean): boolean {
  const inputs = shownFields(page);
  const asksForPassword = (input: Element): boolean => {
    const step = stepAround(input, page);
    const username = step.others.find((other) => rules.rateUsername(other) >= 0);
    const others = step.others.filter((other) => other !== username);
    const { score, doubtful } = rules.ratePasswordStep({ ...step, others }, username, { signedIn, isAboutSignIn });
    return score >= 0 && !doubtful;
  };
  const asksForName = (input: Element): boolean => {
    const field = fieldOf(input);
    if (rules.rateUsername(field) < 0 && !rules.isTenant(field)) return false;
    const step = stepAround(input, page);
    const around = {
      isAboutSignIn: isAboutSignIn(),
      hasHiddenPassword: listed(page, 'input').some((other) => other.hidden && isPassword(other)),
      hasNothingElse: sparse && inputs.length === 1,
      inFooter: !!closest(input, 'footer'),
      hasTextArea: findAll(closest(input, 'form') ?? input, ({ name }) => name === 'textarea').length > 0,
    };
    return rules.isTenant(field) ? rules.isTenantStep(step, around) : !rules.rateUsernameStep(step, around).doubtful;
  };
  const first = inputs.slice(0, rules.MOST_CANDIDATES);
  const passwords = new Set([...inputs.filter(isPassword).slice(0, rules.MOST_CANDIDATES), ...first]);
  if ([...passwords].some((input) => rules.mayTakePassword(fieldOf(input)) && asksForPassword(input))) return true;
  return !signedIn && first.some(asksForName);
}

export function shownFields(page: Page): Element[] {
  return listed(page, 'input').filter((input) => isShown(input) && isField(input));
}

export function fieldOf(input: Element): rules.Field {
  const captions = [captionOf(input), input.get('aria-label'), input.get('placeholder')].map((text) =>
    plain(text ?? ''),
  );
  return {
    type: isPassword(input) ? 'password' : input.keyword('type'),
    name: input.get('name') || input.id,
    label: captions.find(Boolean) ?? '',
    words: `${captions.join(' ')} ${identifierWords(namesOf(input))}`.trim(),
    autocomplete: input.keyword('autocomplete'),
    trap: 0,
  };
}

export function labelOf(control: Element): string {
  const text = control.text > 0 ? textOf(control).trim() : '';
  return text || control.get('aria-label') || control.get('title') || control.get('value') || control.spoken;
}

function isField(element: Element): boolean {
  return element.name === 'input' && TYPED.has(element.keyword('type'));
}

function isPassword(input: Element): boolean {
  return input.keyword('type') === 'password' || /text-security:\s*(?:disc|circle|square)/.test(input.keyword('style'));
}

/** The label around a field, or the one for it nearby. */
function captionOf(input: Element): string {
  const isItsLabel = (element: Element): boolean => element.name === 'label' && element.get('for') === input.id;
  const near = [input.parent, input.parent?.parent].filter((box) => box && box.children.length < MOST_NEIGHBOURS);
  const label =
    closest(input, 'label') ??
    near.flatMap((box) => (box && input.id && box.text < NEARBY_TEXT ? findAll(box, isItsLabel) : []))[0];
  return label && label.text < NEARBY_TEXT ? textOf(label) : '';
}

function headingAbove(input: Element): string {
  const isHeading = ({ name }: Element): boolean => /^(?:h[1-4]|legend)$/.test(name);
  for (let inner = input; inner.parent; inner = inner.parent) {
    const { children } = inner.parent;
    const before = children
      .slice(0, children.indexOf(inner))
      .slice(-MOST_NEIGHBOURS)
      .filter((child) => typeof child !== 'string');
    const heading = before
      .flatMap((child) => (isHeading(child) ? [child] : child.text < NEARBY_TEXT ? findAll(child, isHeading) : []))
      .at(-1);
    if (heading) return plain(textOf(heading).slice(0, NEARBY_TEXT));
  }
  return '';
}

function namesOf(element: Element | undefined): string {
  return element ? `${element.get('name') ?? ''} ${element.id}` : '';
}

function maySend(element: Element): boolean {
  const { name, href = '#' } = element;
  if (name === 'a' ? !/^(?:#|javascript:)/.test(href) : name !== 'button' && !(name === 'input' && isButton(element)))
    return false;
  return element.keyword('type') !== 'reset' && labelOf(element) !== '' && !ASIDE.test(plain(labelOf(element)));
}

/** One form may hold a sign-in and a sign-up. With no layout to go by, a step is a run of fields and the buttons after it. */
export function stepAround(input: Element, page: Page): rules.Step {
  const form = closest(input, 'form');
  // Without a form, buttons from further away belong to something else.
  const box = form ?? input.parent?.parent?.parent?.parent ?? page.root;
  const parts = findAll(box, (part) => isField(part) || maySend(part));
  const at = parts.indexOf(input);
  const start = parts.findLastIndex((part, index) => index < at && !isField(part)) + 1;
  const next = parts.findIndex((part, index) => index > at && isField(part) && !isField(parts[index - 1] ?? part));
  const run = parts.slice(start, next < 0 ? undefined : next);
  const labels = run.filter((part) => !isField(part)).map((part) => plain(labelOf(part)));
  const others = run.filter((part) => part !== input && isField(part)).slice(0, rules.MOST_CANDIDATES);
  const names = `${namesOf(input)} ${namesOf(form)} ${form?.className ?? ''} ${form?.get('action')?.split('?')[0] ?? ''}`;
  const button = rules.best(labels, rules.rateButtonLabel) ?? '';
  return {
    field: fieldOf(input),
    others: others.map(fieldOf),
    button,
    names: identifierWords(names),
    heading: headingAbove(input),
  };
}
