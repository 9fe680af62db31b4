import type { Control } from '../outline.ts';
import { askEditor, inputOf, isCodeEditor } from './code-editors.ts';
import { control, controlStates } from './controls.ts';
import { deepActiveElement } from './deep.ts';
import { lastRead, readByKeys } from './editor-keys.ts';
import { isRichEditor } from './field-text.ts';
import { fieldName, type Labels } from './names.ts';
import { RichText } from './rich-text.ts';
import { isSecretField } from './secret-fields.ts';

const LEVELS_TO_TEXT_AREA = 6;
const FOR_CREDENTIAL = /secret|key|token/i;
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

function inputParts(input: HTMLInputElement, labels: Labels): Partial<Control> & { role: string } {
  const role = INPUT_ROLES[input.type] ?? input.type;
  if (role === 'button')
    return { role, label: input.value || input.alt || input.getAttribute('aria-label') || input.type };
  if (role === 'checkbox' || role === 'radio')
    return { role, states: input.indeterminate ? 'mixed' : input.checked ? 'checked' : '' };
  if (role === 'file') return { role, value: Array.from(input.files ?? [], (file) => file.name).join(', ') };
  if (isSecretField(input, labels)) {
    const credential =
      input.type === 'text' && FOR_CREDENTIAL.test(fieldName(input, labels.of(input))) ? input.value : '';
    return { role: 'password', states: input.value ? 'filled' : '', ...(credential && { credential }) };
  }
  return { role: input.role === 'combobox' ? 'combobox' : role, value: input.value, field: input.name };
}

/** An editor usually stands in for a text area that it has hidden, and the label is still that one's. */
function editorName(editor: Element, labels: Labels): string {
  const input = isCodeEditor(editor) ? inputOf(editor) : editor;
  let around = editor.localName === 'body' ? frameElement : editor;
  for (
    let level = 0;
    around && level < LEVELS_TO_TEXT_AREA && !labels.of(input);
    level++, around = around.parentElement
  ) {
    const replaced = [around.previousElementSibling, around.nextElementSibling].find(
      (each) => each?.localName === 'textarea' && !each.checkVisibility(),
    );
    const label = replaced && labels.of(replaced);
    if (label) return label.textContent.trim();
  }
  // Ace's name tells where its caret is, and an id names the library.
  const name = input.matches('.ace_text-input') ? '' : fieldName(input, labels.of(input));
  return name && name !== input.id ? name : 'Editor';
}

function fieldParts(field: Element, labels: Labels): Partial<Control> & { role: string } {
  if (field instanceof HTMLInputElement) return inputParts(field, labels);
  if (field instanceof HTMLTextAreaElement) return { role: 'textarea', value: field.value, field: field.name };
  if (isCodeEditor(field)) {
    const value = codeText(field);
    return {
      role: 'editor',
      label: editorName(field, labels),
      value,
      states: value === undefined ? 'text not read, use find' : '',
    };
  }
  if (!(field instanceof HTMLSelectElement))
    return { role: 'editor', label: editorName(field, labels), value: new RichText(field).text };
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

/** All of a code editor's text, or none: its lines in view may hold half of a secret. */
function codeText(editor: Element): string | undefined {
  return askEditor(editor)?.text ?? lastRead(editor) ?? (isInUse(editor) ? undefined : readByKeys(editor));
}
