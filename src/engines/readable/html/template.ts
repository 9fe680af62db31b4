import { hash } from 'node:crypto';
import { choiceOf } from '../choices.ts';
import { BROWSER_RULES } from '../css/defaults.ts';
import { NEXT_SHEET, sheetOf } from '../css/sheet.ts';
import type { Template } from '../document.ts';
import { type Element, textOf } from './element.ts';
import { resolve } from './links.ts';
import { listed } from './metadata.ts';
import { FOREIGN, HEADING } from './tags.ts';
import { isBlank } from './text.ts';
import type { Page } from './tree.ts';

/** Larger sheets take longer to parse than the page, and a browser has them parsed anyway. */
const LONGEST_OWN_STYLES = 16 * 2 ** 10;
const RUNS = /^(?:|module|(?:text|application)\/(?:java|ecma)script)$/;
const NEEDS_RESOLVING = /@(?:media|import|supports|container|scope)|var\(/;
/** What pages of one template set for themselves, and no reading depends on. */
const DECORATION = /(?:background(?:-image)?|color)\s*:[^;}]*/g;
const ASSIGNED = /(?<![\w$])([\w$]{1,30})["']?\s{0,3}[:=(]\s{0,3}["']([^"'\n]{1,24})["']/g;
const MOST_HOOKS = 3000;
const LITERAL = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?|\b[a-z_$]{0,40}\d[\w.]*/gi;
const NOTHING = /^(?:""|''|0)$/;
const NUMBERED = /[^\s_.:-]{0,40}\d[^\s_.:-]*/g;
const SCRIPT_HOOK = /^(?:data-|hx-|x-|v-|ng-|on|is$)/;
const DRAWS_BY_ITSELF = /^(?:on(?:load|error|toggle|focus)|shadowrootmode|srcdoc)$/;
const CONTAINERS = new Set('div section main aside table tbody td ul ol form p span output select canvas'.split(' '));

/** The page's own `<style>` elements, as far as they are read without a browser. */
export function ownStyles(page: Page): string {
  let css = '';
  for (const style of stylesOf(page)) {
    const text = style.get('media') ? `@media ${style.get('media')}{${textOf(style)}}` : textOf(style);
    if (css.length + text.length <= LONGEST_OWN_STYLES) css += NEXT_SHEET + text;
  }
  return css;
}

function stylesOf(page: Page): Element[] {
  return listed(page, 'style').filter(({ parent }) => parent?.name !== 'noscript');
}

/** Some sites add the time to every address, to keep files out of caches. It names no version. */
function unlessNow(digits: string): string {
  return Math.abs(Number(digits.slice(0, 10)) - Date.now() / 1000) < 60 ? '' : digits;
}

function digestOf(texts: string[]): string {
  return hash('sha256', texts.join('\0'), 'base64url');
}

/** A script without its values. An empty list or text still differs from a full one, also as JSON in a string. */
function shapeOf(source: string): string {
  const blanked = source.replace(LITERAL, (literal) =>
    NOTHING.test(literal) ? literal : literal.includes('[]') ? '[]' : '1',
  );
  return [...new Set(blanked.split(/[,;]/))].sort().join();
}

function addHooks(element: Element, hooks: Set<string>): void {
  const { tag, id, children, attributes } = element;
  if (element.className.includes('js-')) hooks.add(element.className.slice(0, 100).replace(NUMBERED, '1'));
  if (tag.includes('-') || tag.endsWith('frame')) hooks.add(tag);
  for (let at = 1; attributes && at < attributes.length; at += 2) {
    const value = attributes[at] as string;
    const name = attributes[at - 1] as string;
    if (value[0] === '[' || value[0] === '{') hooks.add(`${name}=${/\[\]|\{\}/.test(value)}`);
    else if (name.startsWith('data-')) hooks.add(choiceOf(name, value) ?? '');
  }
  let isEmpty = true;
  // An id that goes with a heading is made from its words.
  let isAnchor = !!element.parent && (element.parent.traits & HEADING) !== 0;
  for (const child of children) {
    if (typeof child === 'string') isEmpty &&= isBlank(child);
    else {
      isAnchor ||= isEmpty && tag === 'section' && (child.traits & HEADING) !== 0;
      isEmpty = false;
      if (!(child.traits & FOREIGN)) addHooks(child, hooks);
    }
  }
  if (isAnchor || !CONTAINERS.has(tag) || (id === '' && (!isEmpty || tag === 'td' || tag === 'span'))) return;
  hooks.add(
    `${tag}${id ? `#${id}` : `.${element.kind}`}${isEmpty ? ':empty' : ''}`.slice(0, 100).replace(NUMBERED, '1'),
  );
}

/** Nothing, if no script, frame or style sheet can make the page other than its HTML says. Call it before `show`. */
export function templateOf(page: Page, base: URL | undefined): Template | undefined {
  const { root, attributes } = page;
  const addressOf = (href: string | undefined): string =>
    resolve(href ?? '', base)?.href.replace(/\b\d{10,13}\b/g, unlessNow) ?? '';
  const scripts = listed(page, 'script').filter((script) => script.keyword('type') !== 'application/ld+json');
  const links = listed(page, 'link').filter((link) => link.keyword('rel').includes('stylesheet'));
  const sheets = stylesOf(page).map(textOf);
  const styles = sheets.join('');
  const hasScripts =
    scripts.some((script) => RUNS.test(script.keyword('type'))) ||
    attributes.some((name) => DRAWS_BY_ITSELF.test(name));
  const hasFrames = page.listed.has('iframe') || page.listed.has('frame');
  const isPlain = (): boolean =>
    styles.length + sheets.length <= LONGEST_OWN_STYLES &&
    !stylesOf(page).some((style) => style.has('media')) &&
    !NEEDS_RESOLVING.test(styles) &&
    !sheetOf(BROWSER_RULES + ownStyles(page)).isFaulty;
  if (!hasScripts && !hasFrames && links.length === 0 && isPlain()) return undefined;

  const hooks = new Set<string>();
  if (hasScripts || hasFrames) {
    addHooks(root, hooks);
    for (const script of scripts)
      for (const [, name = '', value = ''] of textOf(script).matchAll(ASSIGNED)) hooks.add(choiceOf(name, value) ?? '');
    for (const name of attributes) if (SCRIPT_HOOK.test(name)) hooks.add(name.slice(0, 100).replace(NUMBERED, '1'));
  }
  return {
    styles: digestOf([...links.map(({ href }) => addressOf(href)), styles.replace(DECORATION, '')]),
    scripts: digestOf([
      ...new Set(scripts.map((script) => (script.has('src') ? addressOf(script.get('src')) : shapeOf(textOf(script))))),
    ]),
    sheetLengths: sheets.map((sheet) => sheet.replaceAll('\r\n', '\n').length),
    hasScripts,
    hooks: [...hooks].slice(0, MOST_HOOKS).sort(),
    rootClasses: root.outer?.className ?? '',
  };
}
