import { statesOf } from '../../meaning/remarks.ts';
import type { Control } from '../outline.ts';
import { deepClosest } from './deep.ts';
import { markupOf } from './meaning.ts';
import { fieldName, type Labels } from './names.ts';
import { idOf } from './registry.ts';
import { isSecretField } from './secret-fields.ts';

const ARIA_ROLES: Record<string, string> = {
  ...Object.fromEntries(
    'button link checkbox radio switch tab option menuitem treeitem combobox slider spinbutton'
      .split(' ')
      .map((role) => [role, role]),
  ),
  menuitemcheckbox: 'checkbox',
  menuitemradio: 'radio',
};
const INPUT_ROLES: Record<string, string> = {
  ...{ submit: 'button', button: 'button', reset: 'button', image: 'button' },
  ...{ text: 'textbox', search: 'textbox', email: 'textbox', url: 'textbox', tel: 'textbox' },
};

export function isEditor(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

export function editorText(editor: HTMLElement): string {
  // biome-ignore lint/performance/useDomNodeTextContent: it must have the line breaks, and no hidden text
  return editor.innerText.trim();
}

/** Whether an element holds a value and no content to read. */
export function isField(element: Element): boolean {
  const { localName } = element;
  if (localName === 'input' || localName === 'select' || localName === 'textarea') return true;
  return localName === 'body'
    ? (element as HTMLElement).isContentEditable
    : element.hasAttribute('contenteditable') && isEditor(element);
}

/** The role of an element that is named by its content, if its markup makes it a control. */
export function roleOf(element: Element): string | undefined {
  const role = element.getAttribute('role');
  if (role && Object.hasOwn(ARIA_ROLES, role)) return ARIA_ROLES[role];
  const { localName } = element;
  if (localName === 'a' && element.hasAttribute('href')) return 'link';
  if (localName === 'button' || localName === 'summary') return 'button';
  if (element.getAttribute('draggable') === 'true') return 'draggable';
  return element.hasAttribute('onclick') && localName !== 'body' ? 'clickable' : undefined;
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

function control(element: Element, role: string, states: string[]): Control {
  const described: Control = { id: idOf(element), role };
  if (states.length > 0) described.states = [...new Set(states)].join(' ');
  return described;
}

/** A link, a button or the like, whose name follows it in the outline. */
export function describeControl(element: Element, role: string): Control {
  const isPlainLink = role === 'link' && element.attributes.length === 1;
  const described = control(element, role, isPlainLink ? [] : controlStates(element));
  if (role === 'slider' || role === 'spinbutton') described.value = element.getAttribute('aria-valuenow') ?? '';
  return described;
}

function inputParts(input: HTMLInputElement, labels: Labels): Partial<Control> & { role: string } {
  const role = INPUT_ROLES[input.type] ?? input.type;
  if (role === 'button')
    return { role, label: input.value || input.alt || input.getAttribute('aria-label') || input.type };
  if (role === 'checkbox' || role === 'radio')
    return { role, states: input.indeterminate ? 'mixed' : input.checked ? 'checked' : '' };
  if (role === 'file') return { role, value: Array.from(input.files ?? [], (file) => file.name).join(', ') };
  if (isSecretField(input, labels)) return { role: 'password', states: input.value ? 'filled' : '' };
  return { role: input.role === 'combobox' ? 'combobox' : role, value: input.value, field: input.name };
}

function fieldParts(field: Element, labels: Labels): Partial<Control> & { role: string } {
  if (field instanceof HTMLInputElement) return inputParts(field, labels);
  if (field instanceof HTMLTextAreaElement) return { role: 'textarea', value: field.value, field: field.name };
  if (!(field instanceof HTMLSelectElement)) return { role: 'editor', value: editorText(field as HTMLElement) };
  const value = Array.from(field.selectedOptions, (option) => option.label).join(', ');
  const options = optionsOf(field).map((option) => option.label);
  return { role: field.multiple ? 'multiselect' : 'select', value, options };
}

/** The options that a person could pick. */
export function optionsOf(select: HTMLSelectElement): HTMLOptionElement[] {
  return [...select.options].filter((option) => !option.hidden && !option.matches(':disabled'));
}

/** The browser's own message quotes parts of the value, which would no longer be recognised as a secret. */
function brokenRule({ validity }: HTMLInputElement): string {
  for (const rule in validity) if (validity[rule as keyof ValidityState]) return rule;
  return '';
}

/** A field with its name, value and state. */
export function describeField(field: Element, labels: Labels): Control {
  const { role, states: own, ...parts } = fieldParts(field, labels);
  const states = [...(own ? [own] : []), ...controlStates(field)];
  for (const state of ['required', 'readonly']) if (field.hasAttribute(state)) states.push(state);
  if (field.matches(':user-invalid')) states.push(`invalid ${brokenRule(field as HTMLInputElement)}`);
  return { label: fieldName(field, labels.of(field)), ...parts, ...control(field, role, states) };
}

function controlStates(element: Element): string[] {
  const states = statesOf(markupOf(element));
  if (element.matches(':disabled')) states.push('disabled');
  const isOpen =
    element.localName === 'summary' ? `${element.parentElement?.hasAttribute('open')}` : element.ariaExpanded;
  if (isOpen === 'true' || isOpen === 'false') states.push(isOpen === 'true' ? 'expanded' : 'collapsed');
  if (element.ariaInvalid === 'true') states.push('invalid');
  return states;
}
