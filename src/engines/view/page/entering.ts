import type { FocusedField, Obstacle, Traits } from '../traits.ts';
import { addressed } from './addressed.ts';
import { askEditor, isCodeEditor } from './code-editors.ts';
import { isChecked } from './controls.ts';
import { deepActiveElement, deepClosest, deepElements } from './deep.ts';
import { chooseOptions, enterPassword, isPicker, listOptions, overlayOver, pick } from './editing.ts';
import { earlierText } from './editor-keys.ts';
import { textOfField } from './field-text.ts';
import { optionsOf } from './fields.ts';
import { releaseKeys } from './key-guard.ts';
import { empty } from './paste.ts';
import { destinationOf, idOf } from './registry.ts';
import { contentOf, focusedElement, listensToKeys } from './text-entry.ts';

const COMMAND =
  'a[href], button, [role=button], [role=link], input:is([type=submit], [type=button], [type=image], [type=reset], [type=checkbox], [type=radio], [type=file])';

const OPENER = '[role=combobox], [aria-haspopup], [aria-expanded]';

/** The id of the focused element, unless the focus is in a frame or nowhere. */
export function idOfFocused(): number | undefined {
  const element = focusedElement() as HTMLElement | undefined;
  const isNowhere = element === document.body && !element.isContentEditable;
  return !element || isNowhere || element.matches('iframe, frame') ? undefined : idOf(element);
}

export const inspect = addressed((element): Traits => {
  const link = deepClosest(element, (each) => destinationOf(each) !== undefined);
  return {
    href: link ? URL.parse(destinationOf(link) ?? '', link.baseURI)?.href : undefined,
    checked: isChecked(element),
    options: listOptions(element),
    isRadio: element.matches('[type=radio], [role=radio]'),
    isFileInput: element.matches('input[type=file]'),
    isTextInput: textOfField(element) !== undefined && !element.hasAttribute('readonly'),
    isPicker: isPicker(element),
    isSlider: element.role === 'slider',
    hasSuggestions: element.matches('input[list]'),
    isNumber: element.matches('input[type=number]'),
    isCommand: element.matches(COMMAND) && !element.matches(OPENER),
  };
});

export const typePassword = addressed(
  (element, checkedOrigin: string, password: string) =>
    overlayOver(element) ?? enterPassword(element, checkedOrigin, password),
);

export const emptyField = addressed((field) => (field instanceof HTMLInputElement ? empty(field) : undefined));

export const chosenIn = addressed((list) =>
  list instanceof HTMLSelectElement ? optionsOf(list).flatMap((option, place) => (option.selected ? place : [])) : [],
);

export const choose = addressed((element, places: number[]) => overlayOver(element) ?? chooseOptions(element, places));

export const focus = addressed((element): Obstacle | undefined => {
  const overlay = overlayOver(element);
  if (overlay) return overlay;
  (textOfField(element)?.input ?? (element as HTMLElement)).focus();
  return deepClosest(deepActiveElement(), (each) => each === element) ? undefined : { problem: 'unsuitable' };
});

export const hasFocus = addressed(
  (element) => deepClosest(deepActiveElement(), (each) => each === element) !== null && document.hasFocus(),
);

/** Whether keys could have any effect where the focus is. */
export function takesKeys(): boolean {
  const active = deepActiveElement();
  return active !== null && (active !== document.body || listensToKeys(active));
}

/** Reads the code editors whatever that closes, so that the next outline has all of their text. */
export function readEditors(): void {
  for (const editor of deepElements())
    if (isCodeEditor(editor) && editor.checkVisibility()) textOfField(editor)?.read();
}

export function caretToEnd(): void {
  const field = focusedElement();
  const text = field && textOfField(field);
  const { length = 0 } = text?.read() ?? {};
  text?.select({ start: length, end: length });
}

/** Whether text is selected outside any field. */
export function hasSelection(): boolean {
  const field = focusedElement();
  return getSelection()?.type === 'Range' && !(field && textOfField(field));
}

export const setPicker = addressed((element, text: string) => overlayOver(element) ?? pick(element, text));
export const valueIn = addressed((field) => (isPicker(field) ? field.value : ''));

/** What a key would edit in this document. Unlike `openFocused`, it leaves an editor's suggestions open. */
export function focusedField(): FocusedField | undefined {
  releaseKeys();
  const field = focusedElement();
  const text = field && textOfField(field);
  if (!field || !text) return undefined;
  const read = (): string | undefined => askEditor(field)?.text ?? earlierText(field) ?? text.read();
  return contentOf(field, text.kind === 'code' ? { ...text, read } : text);
}

export * from './drawn-lists.ts';
export * from './text-entry.ts';
