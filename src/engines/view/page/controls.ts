import { statesOf } from '../../meaning/remarks.ts';
import type { Control } from '../outline.ts';
import { deepClosest } from './deep.ts';
import { markupOf } from './meaning.ts';
import { ariaName, piecesOf } from './names.ts';
import { idOf } from './registry.ts';

const ARIA_ROLES: Record<string, string> = {
  ...Object.fromEntries(
    'button link checkbox radio switch tab option menuitem treeitem combobox slider spinbutton'
      .split(' ')
      .map((role) => [role, role]),
  ),
  menuitemcheckbox: 'checkbox',
  menuitemradio: 'radio',
};

/** The role of an element that is named by its content, if its markup makes it a control. */
export function roleOf(element: Element): string | undefined {
  const role = element.getAttribute('role');
  if (role && Object.hasOwn(ARIA_ROLES, role)) return ARIA_ROLES[role];
  // A list that opens from another control is that one's, and cannot be tabbed to.
  if (role === 'listbox' && (element as HTMLElement).tabIndex >= 0 && ariaName(element)) return role;
  const { localName } = element;
  if (localName === 'a' && element.hasAttribute('href')) return 'link';
  if (localName === 'button' || localName === 'summary') return 'button';
  return element.getAttribute('draggable') === 'true' ? 'draggable' : undefined;
}

/** How far along its track an element is, if it is placed as the handle of a slider. */
export function sliderPlaceOf(element: Element): string | undefined {
  const { left, bottom } = (element as HTMLElement).style ?? {};
  const share = [left, bottom].find((offset) => offset?.endsWith('%'));
  if (!share || element.textContent.trim() !== '' || !element.parentElement) return undefined;
  const { width, height } = element.parentElement.getBoundingClientRect();
  const isOnTrack = share === left ? width > 2 * height : height > 2 * width;
  return isOnTrack ? `${Math.round(Number.parseFloat(share))}%` : undefined;
}

export function isDisabled(element: Element): boolean {
  return deepClosest(element, (each) => each.matches(':disabled:not(fieldset), [aria-disabled=true]')) !== null;
}

/** Whether a checkbox, radio button or switch is on; undefined for anything else. */
export function isChecked(element: Element): boolean | undefined {
  if (element.matches('input:is([type=checkbox], [type=radio])')) return (element as HTMLInputElement).checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  return state === null ? undefined : state === 'true';
}

export function control(element: Element, role: string, states: string[]): Control {
  const described: Control = { id: idOf(element), role };
  if (states.length > 0) described.states = [...new Set(states)].join(' ');
  return described;
}

/** A link, a button or the like, whose name follows it in the outline. */
export function describeControl(element: Element, role: string): Control {
  const isPlainLink = role === 'link' && element.attributes.length === 1;
  const described = control(element, role, isPlainLink ? [] : controlStates(element));
  if (role === 'slider' || role === 'spinbutton')
    described.value = element.ariaValueText ?? element.ariaValueNow ?? sliderPlaceOf(element) ?? '';
  const name =
    role === 'combobox' && !element.querySelector('input, [role=listbox], [role=option]') ? ariaName(element) : '';
  const shown = name && piecesOf(element).join('').trim();
  // What it shows is its choice, and no name for it.
  if (shown && !name.includes(shown)) Object.assign(described, { label: name, value: shown });
  return described;
}

export function controlStates(element: Element): string[] {
  const states = statesOf(markupOf(element));
  if (element.matches(':disabled')) states.push('disabled');
  const isOpen =
    element.localName === 'summary' ? `${element.parentElement?.hasAttribute('open')}` : element.ariaExpanded;
  if (isOpen === 'true' || isOpen === 'false') states.push(isOpen === 'true' ? 'expanded' : 'collapsed');
  if (element.ariaInvalid === 'true') states.push('invalid');
  return states;
}
