import { isRendered } from '../../view/page/visible.ts';
import { KNOWLEDGE } from '../../walls/field-words.ts';
import { plain, RECOVER } from '../../walls/words.ts';

export const LONGEST_CAPTION = 200;
/** Longer words in front of a field are prose. */
const LONGEST_LOOSE_CAPTION = 120;
const TEXTS_BEFORE_ANSWER = 6;
const CONTROLS = 'input:not([type=hidden]),select,textarea,button';

/** What a person reads as a control's name, as written, the most telling first. */
export function captionsOf(control: HTMLElement): string[] {
  const root = control.getRootNode() as Document | ShadowRoot;
  const labelledBy = control.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const labels = [...((control as HTMLInputElement).labels ?? []), ...labelledBy.map((id) => root.getElementById(id))];
  const host = root instanceof ShadowRoot ? root.host : undefined;
  const tied = tidy([...labels.map((label) => label && textIn(label)), control.ariaLabel, host?.getAttribute('label')]);
  const hints = tidy([control.getAttribute('placeholder'), control.title]);
  if (tied.length > 0) return [...tied, ...hints];
  if (control.matches('[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]'))
    return tidy([textIn(control), textAfter(control), ...hints, textBefore(control)]).slice(0, 1);
  // In front of a field with a placeholder there may as well be a heading.
  const before = textBefore(control);
  return hints.length === 0 || /[:：]\W*$/.test(before) ? tidy([before, ...hints]) : hints;
}

/** Older pages label a field only by the cell or the words in front of it. */
export function textBefore(field: Element): string {
  let start: Element | null = field;
  for (let level = 0; start && level < 3; level++, start = start.parentElement) {
    for (let node = start.previousSibling; node; node = node.previousSibling) {
      if (node instanceof Element && node.matches('input[type=hidden]')) continue;
      if (node instanceof Element && (node.matches(`${CONTROLS},script,style`) || node.querySelector('input,select')))
        return '';
      const text = node instanceof Comment ? '' : (node.textContent?.trim() ?? '');
      if (text) return text.length > LONGEST_LOOSE_CAPTION ? '' : text;
    }
  }
  return '';
}

/** The question that stands above a field which is itself called no more than "Answer". */
export function questionAbove(field: Element, caption: string): string | undefined {
  const walker = document.createTreeWalker(field.getRootNode());
  walker.currentNode = field;
  const texts = new Set<string>();
  for (let node = walker.previousNode(); node && texts.size < TEXTS_BEFORE_ANSWER; node = walker.previousNode()) {
    if (node instanceof HTMLInputElement && isRendered(node)) break;
    const parent = node.parentElement;
    if (!(node instanceof Text) || !parent || !node.data.trim()) continue;
    const block = parent.closest('p,div,td,li,label,legend,h1,h2,h3,h4');
    const whole = block && !block.querySelector(`${CONTROLS},p,div,label`) ? block.textContent : node.data;
    const list = parent.closest('select');
    if (list || (isRendered(parent) && !parent.closest('a,button')))
      texts.add(tidy([list ? list.selectedOptions[0]?.text : whole])[0] ?? caption);
  }
  const others = [...texts].filter((text) => text !== caption && !RECOVER.test(plain(text)));
  const [nearest] = others;
  const asked = others.find((text) => /[?？]/.test(text));
  return asked ?? (nearest && !KNOWLEDGE.test(plain(nearest)) && !/[.!。]$/.test(nearest) ? nearest : undefined);
}

function textAfter(box: Element): string {
  let text = '';
  for (let node = box.nextSibling; node; node = node.nextSibling) {
    if (node instanceof Element && (node.matches(`${CONTROLS},br`) || node.querySelector(CONTROLS))) break;
    if (node instanceof Element && text.trim() && !node.matches('a,b,i,em,strong,span')) break;
    text += textIn(node);
  }
  return text;
}

/** A label may hold its control, with all the options of a list. */
function textIn(node: Node): string {
  if (node instanceof Text) return node.data;
  const isAside =
    node instanceof Element && node.matches(`${CONTROLS},script,style,svg,[hidden]:not(label),[role=alert]`);
  return isAside ? '' : [...node.childNodes].map(textIn).join('');
}

function tidy(texts: (string | null | undefined)[]): string[] {
  return texts.map((text) => text?.replace(/\s+/g, ' ').trim().slice(0, LONGEST_CAPTION) ?? '').filter(Boolean);
}
