import { deepActiveElement } from './deep.ts';

/**
 * Replaces a field's text as a paste would, with a trusted `input` event.
 *
 * Keys sent from outside go to whatever has the focus when they arrive. This runs in one task of the field's own
 * document, and asks `stillRight` after the last of the page's handlers that could change anything.
 */
export function typeInto(field: HTMLInputElement, text: string, stillRight: () => boolean = () => true): boolean {
  field.focus();
  field.select();
  // Boxes for one digit often take their value from the key, and a longer text is no key.
  const key = { key: text.length === 1 ? text : 'Unidentified', bubbles: true, composed: true, cancelable: true };
  const takenFromKey = !field.dispatchEvent(new KeyboardEvent('keydown', key)) && text.length === 1;
  if (!takenFromKey) {
    field.select();
    if (deepActiveElement() !== field || !stillRight()) return false;
    if (!document.execCommand('insertText', false, text)) return false;
  }
  field.dispatchEvent(new KeyboardEvent('keyup', key));
  field.dispatchEvent(new Event('change', { bubbles: true }));
  return true;
}

/** Empties a field, and tells the page so that it does not put the text back. */
export function empty(field: HTMLInputElement): void {
  if (!field.value) return;
  field.value = '';
  field.dispatchEvent(new InputEvent('input', { bubbles: true, composed: true, inputType: 'deleteContentBackward' }));
}
