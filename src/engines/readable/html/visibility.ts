import { type Element, textOf } from './element.ts';
import { UNSEEN } from './tags.ts';

/** `spoken` text is hidden from the eye and meant for screen readers. */
export type Visibility = 'shown' | 'spoken' | 'hidden';

const HIDING_STYLE =
  /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:left|top|text-indent)\s*:\s*-\d{4})/i;
const VANISHING_STYLE = /(?:^|[;\s])(?:opacity|font-size)\s*:\s*0(?:px|pt|r?em|%)?\s*(?:!important\s*)?(?:;|$)/i;
/** Content that fades in starts out invisible. */
const ANIMATED_STYLE = /transform|transition|animation|will-change/i;

const MAYBE_HIDING_CLASS = /hid|none|sr-only|reader|invisible|a11y/i;
const HIDING_CLASS =
  /(?:^|\s)(?:(?:is-|tw-|u-|ng-)?(?:hidden|hide)|d-none|invisible|(?:md|lg|xl):hidden|d-(?:md|lg|xl)-none)(?:\s|$)/;
const SHOWN_WHEN_WIDE =
  /(?:sm|md|lg|xl|tablet|laptop|desktop|wide|px\])[:-](?:tw-)?(?:block|flex|grid|inline|table|contents|visible)/;
const SPOKEN_CLASS =
  /(?:^|\s)(?:(?:tw-|u-|is-)?sr-only|(?:u-)?visually-?hidden|screen-?reader(?:-text|-only)?|a11y|element-invisible)(?:\s|$)/i;
/** React streams finished content in a hidden holder, which a script then moves into place. */
const STREAMED_ID = /^S:[\da-f]+$/;
const LONGEST_PLEA = 500;

/** Judges an element by its attributes, the class names of common frameworks, and the page's own simple rules. */
export function visibilityOf(element: Element, styles: StyleSheets): Visibility {
  if (element.traits & UNSEEN) return 'hidden';
  if ((element.attributes && isHiddenByAttribute(element)) || styles.hide(element)) return 'hidden';
  if (element.name === 'dialog' && !element.has('open')) return 'hidden';
  const { className } = element;
  if (className === '' || !MAYBE_HIDING_CLASS.test(className)) return 'shown';
  if (SPOKEN_CLASS.test(className)) return 'spoken';
  return HIDING_CLASS.test(className) && !SHOWN_WHEN_WIDE.test(className) ? 'hidden' : 'shown';
}

/** A `<noscript>` may hold the whole content, which is read. One that only asks for scripts is not. */
export function asksForScripts(element: Element): boolean {
  return element.name === 'noscript' && element.text < LONGEST_PLEA && /script|\bjs\b|browser/i.test(textOf(element));
}

function isHiddenByAttribute(element: Element): boolean {
  if (element.has('hidden')) return element.keyword('hidden') !== 'until-found' && !STREAMED_ID.test(element.id);
  if (element.name === 'input' && element.keyword('type') === 'hidden') return true;
  const style = element.get('style');
  if (!style) return false;
  const fadesIn = element.has('animated') || ANIMATED_STYLE.test(style);
  return fadesIn ? /display\s*:\s*none/i.test(style) : HIDING_STYLE.test(style) || VANISHING_STYLE.test(style);
}

/** Larger sheets are a framework's, whose hiding classes are known by name and whose cascade is beyond this reader. */
const MAX_STYLE_CHARACTERS = 8192;
const SIMPLE_SELECTOR = /^[a-z\d]*([.#][\w-]+)$/i;
const NAME_IN_SELECTOR = /[.#][\w-]+(?=[^\s>+~]{0,200}$)/g;

/** The classes and ids that a page's `<style>` elements hide outright, and that no other rule shows again. */
export class StyleSheets {
  readonly #hidden = new Set<string>();
  readonly #shown = new Set<string>();
  #budget = MAX_STYLE_CHARACTERS;

  add(style: Element): void {
    const css = textOf(style);
    if (css.length > this.#budget || style.has('media') || style.parent?.name === 'noscript') return;
    this.#budget -= css.length;
    let depth = 0;
    for (const piece of css.replace(/\/\*[^*]*\*\//g, '').split('}')) {
      const parts = piece.split('{');
      depth = Math.max(0, depth + parts.length - 2);
      const [selectors, declarations] = parts.slice(-2);
      if (selectors && declarations) this.#addRule(selectors, declarations, depth > 0);
    }
  }

  hide({ id, className }: Element): boolean {
    if (this.#hidden.size === 0) return false;
    if (id !== '' && this.#hidden.has(`#${id}`)) return true;
    const names = className.split(' ').map((name) => `.${name}`);
    return names.some((name) => this.#hidden.has(name)) && !names.some((name) => this.#shown.has(name));
  }

  #addRule(selectors: string, declarations: string, conditional: boolean): void {
    const hides = HIDING_STYLE.test(declarations);
    if (hides ? conditional : !/display|visibility/i.test(declarations)) return;
    for (const selector of selectors.split(',').map((part) => part.trim())) {
      const name = hides ? SIMPLE_SELECTOR.exec(selector)?.[1] : undefined;
      if (name && !this.#shown.has(name)) this.#hidden.add(name);
      for (const shown of (!hides && selector.match(NAME_IN_SELECTOR)) || []) {
        this.#shown.add(shown);
        this.#hidden.delete(shown);
      }
    }
  }
}
