import type { Obstacle, Traits } from '../traits.ts';
import { addressed } from './addressed.ts';
import { isChecked } from './controls.ts';
import { deepActiveElement, deepClosest } from './deep.ts';
import { beginTyping, chooseOptions, enterPassword, listOptions } from './editing.ts';
import { empty } from './paste.ts';
import { aimAt } from './pointer.ts';
import { destinationOf, idOf } from './registry.ts';

const COMMAND =
  'a[href], button, [role=button], [role=link], input:is([type=submit], [type=button], [type=image], [type=reset], [type=checkbox], [type=radio], [type=file])';

const OPENER = '[role=combobox], [aria-haspopup], [aria-expanded]';

/** The id of the focused element, unless the focus is in a frame or nowhere. */
export function idOfFocused(): number | undefined {
  const element = deepActiveElement() as HTMLElement | null;
  const isNowhere = !document.hasFocus() || (element === document.body && !element?.isContentEditable);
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
    isTextInput: element.matches('input:not([readonly])'),
    isCommand: element.matches(COMMAND) && !element.matches(OPENER),
  };
});

/** A field may lie under its own placeholder or icon. Only a layer over the page keeps a person from it. */
function overlayOver(element: Element): Obstacle | undefined {
  const point = aimAt(element, false);
  return 'problem' in point && point.problem === 'covered' && point.isOverlay ? point : undefined;
}

export const type = addressed((element, text: string) => overlayOver(element) ?? beginTyping(element, text));

export const typePassword = addressed(
  (element, checkedOrigin: string, password: string) =>
    overlayOver(element) ?? enterPassword(element, checkedOrigin, password),
);

export const emptyField = addressed((field) => (field instanceof HTMLInputElement ? empty(field) : undefined));

export const choose = addressed((element, places: number[]) => overlayOver(element) ?? chooseOptions(element, places));

export const focus = addressed((element): Obstacle | undefined => {
  const overlay = overlayOver(element);
  if (overlay) return overlay;
  (element as HTMLElement).focus();
  return deepClosest(deepActiveElement(), (each) => each === element) ? undefined : { problem: 'unsuitable' };
});

export { focusedField } from './editing.ts';
