import { USE_OF_EVENT, Use } from '../../chromium/watch-events.ts';

/** Attributes by which a script at the root finds what was clicked. */
const DELEGATED = /^(?:data-(?:bs-)?(?:action|toggle|dismiss|onclick)|data-ember-action|jsaction|phx-click|on:click)$/;
/** Beside the bits of `Use`: the element can be reached with the Tab key. */
export const FOCUS = 16;

/** Whether an attribute of this name can make an element usable. */
export function mayWire(name: string): boolean {
  return name === 'tabindex' || (name.startsWith('on') && USE_OF_EVENT.has(name.slice(2))) || DELEGATED.test(name);
}

/** The `Use` that an element's attributes give it. */
export function useInMarkup(element: Element): number {
  let use = 0;
  for (const { name, value } of element.attributes) {
    if (name === 'tabindex') use |= Number(value) >= 0 ? FOCUS : 0;
    else if (!DELEGATED.test(name)) use |= (name.startsWith('on') && USE_OF_EVENT.get(name.slice(2))) || 0;
    // `change->form#save` and `keydown:search` name another event.
    else if (value !== 'tooltip' && (!/^[\w.@-]+(?:->|:)/.test(value) || value.includes('click'))) use |= Use.click;
  }
  return use;
}
