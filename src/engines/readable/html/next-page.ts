import type { NextPage } from '../document.ts';
import { type Child, type Element, lineOf } from './element.ts';
import { type LinkWriter, resolve } from './links.ts';
import { isShown, listed } from './metadata.ts';
import { countsMore, laterPages } from './page-numbers.ts';
import type { Page } from './tree.ts';

export const PAGED_ADDRESS =
  /[?&](?:p|pg|\w{0,9}page\w{0,4}|page(?:_|%5B|\[)?(?:number|index)(?:%5D|\])?|seite|pagina|start|offset|skip|from|cursor|after|before)=|\/page[/-]?\d/i;
/** The whole label, since "Next steps" and "Next month" lead elsewhere. */
const SAYS_NEXT =
  /^[^\p{L}\d]*(?:(?:go to |show )?(?:the )?(?:next|older)(?: \d+)?(?: (?:page|posts|entries|results|items))?|weiter|nächste(?: seite)?|(?:page )?suivante?|(?:página )?siguiente|próxim[ao](?: página)?|successiv[ao]|volgende(?: pagina)?|далее|次へ|次のページ|下一页|下一頁|다음)[^\p{L}\d]*$/iu;
const SAYS_MORE = /^(?:load|show) (?:\d+ )?(?:more|older)(?: \p{L}+)?\W*$/iu;
const ARROW = /^[›>→»]$/;
const LONGEST_LABEL = 30;
/** How far a page number's link may be wrapped. */
const DEEPEST_WRAP = 3;

interface Control {
  element: Element;
  label: string;
  /** Absent where only a script knows where it leads. */
  url: URL | undefined;
}

/** Goes by the surest sign that the page has. Where those disagree, or are a script's, the way on is unclear. */
export function nextPageOf(
  page: Page,
  address: URL | undefined,
  base: URL | undefined,
  write: LinkWriter,
): NextPage | undefined {
  const submits = listed(page, 'input').filter((input) => /^(?:submit|button|image)$/.test(input.keyword('type')));
  const controls = [...listed(page, 'a'), ...listed(page, 'button'), ...submits].flatMap((element): Control[] => {
    const label = element.text <= LONGEST_LABEL ? labelOf(element) : '';
    const isWorded = saysNext(element, label) || /^\d{1,6}$/.test(label) || ARROW.test(label) || SAYS_MORE.test(label);
    const isSign = isWorded || (element.text <= LONGEST_LABEL && PAGED_ADDRESS.test(element.href ?? ''));
    if (!isSign || !isShown(element) || isMarked(element, 'disabled')) return [];
    const isLink = element.href !== undefined && !/^(?:#(?![/!].)|javascript:|$)/i.test(element.href);
    const url = isLink ? resolve(element.href as string, base) : undefined;
    return url && url.href === address?.href ? [] : [{ element, label, url }];
  });
  const paged = controls.filter(({ url }) => PAGED_ADDRESS.test(url?.href ?? ''));
  const numbers = paged.filter(({ label, element }) => /^\d+$/.test(label) && !isMarked(element, 'current'));
  const isFirst = !PAGED_ADDRESS.test(address?.href ?? '');
  const others = new Set(numbers.filter(({ label }) => !isFirst || label !== '1').map(({ element }) => element));
  const named = ({ element, label }: Control): boolean => saysNext(element, label);
  const signs = [
    paged.filter(named),
    numbers.filter((number) => followsCurrent(number, others)),
    controls.filter((control) => control.url && named(control)),
    paged.filter(({ label }) => /^[›>→]$/.test(label)),
    paged.filter(({ label }) => SAYS_MORE.test(label) || (label === '»' && numbers.length === 0)),
  ];
  const surest = signs.find(({ length }) => length > 0);
  const declared = listed(page, 'link').find((link) => link.keyword('rel') === 'next')?.href;
  const later = address ? laterPages(paged, address) : { next: [], hasAny: false };
  const hrefs =
    surest?.map(({ element }) => element.href) ??
    (declared ? [declared] : later.next.map(({ element }) => element.href));
  const targets = new Set(hrefs.map((href) => write(href)));
  const [target] = targets;
  if (target) return targets.size === 1 ? { target } : 'unclear';
  const mayLeadOn = (control: Control): boolean => {
    const { url, element, label } = control;
    if (/^\d+$/.test(label))
      return (
        (!url || url.pathname === address?.pathname) && !isMarked(element, 'current') && followsCurrent(control, others)
      );
    return !url && (saysNext(element, label) || SAYS_MORE.test(label) || ARROW.test(label));
  };
  const hasMore = later.hasAny || (isFirst && others.size > 0) || controls.some(mayLeadOn) || countsMore(page.root);
  return hasMore ? 'unclear' : undefined;
}

/** An arrow or an icon is named by what screen readers get. */
function labelOf(element: Element): string {
  const text = element.text > 0 ? lineOf(element).replace(/ ?\((?:current|selected|active)\)$/, '') : '';
  return /[\p{L}\d]/u.test(text)
    ? text
    : (element.get('aria-label') ??
        element.get('title') ??
        (element.name === 'input' ? (element.get('alt') ?? element.get('value') ?? '') : element.spoken || text));
}

function saysNext(element: Element, label: string): boolean {
  return SAYS_NEXT.test(label) || (element.attributes !== undefined && element.keyword('rel') === 'next');
}

function isMarked(element: Element, state: 'disabled' | 'current'): boolean {
  const named =
    state === 'disabled' ? /(?:^|[\s_-])disabled(?:\s|$)/ : /(?:^|[\s_-])(?:active|current|selected)(?:\s|$)/;
  const isSo = (part: Element): boolean =>
    part.has(state) || !/^(?:|false)$/.test(part.keyword(`aria-${state}`)) || named.test(part.className);
  return isSo(element) || (element.parent?.text === element.text && isSo(element.parent));
}

/** Whether the number before this one is one less, and leads to no other page. */
function followsCurrent({ element, label }: Control, others: Set<Element>): boolean {
  const hasText = (child: Child): boolean => (typeof child === 'string' ? /\d/.test(child) : /\d/.test(lineOf(child)));
  let wrap = element;
  for (let depth = 0; depth < DEEPEST_WRAP && wrap.parent; depth++, wrap = wrap.parent) {
    const { children } = wrap.parent;
    const at = children.indexOf(wrap);
    const before = children.slice(Math.max(0, at - 4), at).findLast(hasText);
    if (before === undefined) continue;
    if (typeof before !== 'string' && before.text > LONGEST_LABEL) return false;
    const number = /(\d+)\D*$/.exec(typeof before === 'string' ? before.slice(-LONGEST_LABEL) : lineOf(before));
    return label !== '1' && Number(number?.[1]) === Number(label) - 1 && !leadsOn(before, others);
  }
  return false;
}

function leadsOn(child: Child, others: Set<Element>): boolean {
  return typeof child !== 'string' && (others.has(child) || child.children.some((inner) => leadsOn(inner, others)));
}
