import type { Control } from '../outline.ts';
import { askEditor, inputOf, isCodeEditor, linesInView } from './code-editors.ts';
import { control, controlStates } from './controls.ts';
import { deepActiveElement } from './deep.ts';
import { lastRead, readByKeys } from './editor-keys.ts';
import { isRichEditor } from './field-text.ts';
import { fieldName, type Labels } from './names.ts';
import { RichText } from './rich-text.ts';
import { isSecretField } from './secret-fields.ts';

const INPUT_ROLES: Record<string, string> = {
  ...{ submit: 'button', button: 'button', reset: 'button', image: 'button' },
  ...{ text: 'textbox', search: 'textbox', email: 'textbox', url: 'textbox', tel: 'textbox' },
};

/** Whether an element holds a value and no content to read. */
export function isField(element: Element): boolean {
  const { localName } = element;
  if (localName === 'input' || localName === 'select' || localName === 'textarea') return true;
  if (localName === 'body' || element.hasAttribute('contenteditable')) return isRichEditor(element);
  return element.hasAttribute('class') && (localName === 'div' || localName === 'pre') && isCodeEditor(element);
}

/** Whether taking the focus for a moment, or moving an editor's caret, would close or end something. */
function isInUse(editor: Element): boolean {
  const focused = deepActiveElement();
  if (editor.parentElement?.querySelector('.suggest-widget.visible, .parameter-hints-widget.visible')) return true;
  if (!focused || editor.contains(focused) || !navigator.userActivation.hasBeenActive) return false;
  return (
    focused.closest(
      'input, textarea, dialog, [role=dialog], [role=menu], [role=listbox], [aria-haspopup][aria-expanded=true]',
    ) !== null
  );
}

/** All of a code editor's text, or else its lines in view. @param isNeeded Even if reading it closes a popup. */
export function codeValue(editor: Element, isNeeded: boolean): Pick<Control, 'value' | 'isPartial'> {
  const value =
    askEditor(editor)?.text ?? lastRead(editor) ?? (isNeeded || !isInUse(editor) ? readByKeys(editor) : undefined);
  return value === undefined ? { value: linesInView(editor).join('\n'), isPartial: true } : { value };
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
  if (isCodeEditor(field))
    return { role: 'editor', label: fieldName(inputOf(field), undefined), ...codeValue(field, false) };
  if (!(field instanceof HTMLSelectElement)) return { role: 'editor', value: new RichText(field).text };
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
