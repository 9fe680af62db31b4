import type { Pressed } from '../../writes/pressed.ts';
import { pressedOf } from './pressed.ts';

function innermost(element: Element, x: number, y: number): Element {
  const inner = element.shadowRoot?.elementFromPoint(x, y);
  return inner && inner !== element ? innermost(inner, x, y) : element;
}

/** Describes what lies at a point of the viewport. */
export function at(x: number, y: number): Pressed | undefined {
  const element = document.elementFromPoint(x, y);
  return element ? pressedOf(innermost(element, x, y)) : undefined;
}

/** Describes what a key would go to, if that is in this frame. */
export function focused(): Pressed | undefined {
  return document.hasFocus() && !(document.activeElement instanceof HTMLIFrameElement) ? pressedOf() : undefined;
}
