import { deepParent, shadowOf } from '../../view/page/deep.ts';
import { isVisible } from '../../view/page/visible.ts';
import type { Field } from '../../walls/forms.ts';
import type { Link } from '../../walls/links.ts';
import { identifierWords, plain } from '../../walls/words.ts';
import { captionsOf } from './captions.ts';
import { isMasked } from './masking.ts';

const LONGEST_LABEL = 120;
const OR_LINE = /^[-–— \t]*(?:or|oder|ou|oppure|или|または|或|또는)[-–— \t]*$/im;
const NAMING_ATTRIBUTES = ['name', 'id', 'formcontrolname', 'data-testid', 'data-test', 'data-action', 'data-provider'];

/** What a page's authors call an element. These names are mostly English, whatever the page's language. */
export function namesOf(element: Element): string {
  return identifierWords(NAMING_ATTRIBUTES.map((name) => element.getAttribute(name) ?? '').join(' '));
}

export function linkOf(control: Element): Link {
  const item = control.parentElement?.childElementCount === 1 ? control.parentElement : undefined;
  const { form } = control as HTMLButtonElement;
  return {
    label: labelOf(control),
    address: control.getAttribute('href') ?? control.getAttribute('formaction') ?? form?.getAttribute('action') ?? '',
    hooks: `${control.id} ${control.getAttribute('class') ?? ''} ${item?.id ?? ''} ${item?.getAttribute('class') ?? ''}`,
    hasHref: control.hasAttribute('href'),
    isVisible: () => isVisible(control),
    isInMenu: () => !!control.closest('header,nav,li') && !control.closest('form'),
  };
}

export function fieldOf(input: HTMLInputElement): Field {
  const captions = captionsOf(input);
  const words = wordsOf(input, captions);
  const named = /fake|dummy|decoy|honey|\bhp\b|\btrap|leave .{0,12}(?:blank|empty)/.test(words);
  const hidden = /\b(?:hidden|hide|d none|sr only)\b/.test(classesOf(input)) || input.ariaHidden === 'true';
  return {
    type: isMasked(input) ? 'password' : input.matches('[role=searchbox],[role=search] *') ? 'search' : input.type,
    name: input.name || input.id,
    label: plain(captions[0] ?? ''),
    words,
    autocomplete: input.getAttribute('autocomplete') ?? '',
    trap: (named ? 6 : 0) + (hidden ? 3 : 0) + (input.tabIndex < 0 ? 3 : 0),
  };
}

export function classesOf(element: Element): string {
  return identifierWords(element.getAttribute('class') ?? '');
}

/** What a link or button says to a person. */
export function labelOf(control: Element): string {
  const label =
    (control instanceof HTMLInputElement ? control.value : textOf(control)) ||
    control.getAttribute('aria-label') ||
    control.getAttribute('title') ||
    control.getAttribute('alt') ||
    control.querySelector('[alt]')?.getAttribute('alt');
  return label ? plain(label.slice(0, LONGEST_LABEL)) : '';
}

/** Everything that says what a field is for: its names, its label and its placeholder. */
export function wordsOf(field: HTMLInputElement, captions = captionsOf(field)): string {
  return `${plain(captions.join(' '))} ${namesOf(field)}`.trim();
}

/** The element and those it is drawn in, innermost first. */
export function lineage(start: Element): Element[] {
  const line: Element[] = [];
  for (let element: Element | null = start; element; element = deepParent(element)) line.push(element);
  return line;
}

/** How many levels above `from` the two elements meet. */
export function levelsApart(from: Element, to: Element): number {
  const above = new Set(lineage(to));
  return lineage(from).findIndex((element) => above.has(element));
}

/** The form that an element belongs to, even from inside a shadow root. */
export function formOf(element: Element): HTMLFormElement | undefined {
  return (element as HTMLInputElement).form ?? lineage(element).find((above) => above instanceof HTMLFormElement);
}

/** Whether a line that says "or" stands between two fields, so that either will do. */
export function areAlternatives(one: Element, other: Element): boolean {
  if (formOf(one) !== formOf(other) || one.getRootNode() !== other.getRootNode()) return false;
  const inOrder = one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
  const between = new Range();
  between.setStartAfter(inOrder ? one : other);
  between.setEndBefore(inOrder ? other : one);
  return OR_LINE.test(between.toString());
}

/** The text of a component's button is in its host, and the other way round. */
function textOf(control: Element): string | undefined {
  const own = control.textContent?.trim();
  if (own) return own;
  const slotted = control.firstElementChild && control.querySelector('slot')?.assignedNodes({ flatten: true });
  const drawn = slotted ?? shadowOf(control)?.querySelectorAll(':not(style)') ?? [];
  return [...drawn]
    .map((node) => node.textContent)
    .join(' ')
    .trim();
}
