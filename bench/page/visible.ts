// What a person sees in one frame. It shares no code with Keyporter's own reading, which it judges.

export interface Sight {
  text: string;
  /** What visible elements are called without showing it: `alt`, `title` and `aria-label`. */
  names: string;
  links: Link[];
}

export interface Link {
  url: string;
  label: string;
  /** Whether it is visible and outside the site's menus. */
  inContent: boolean;
}

const WITHOUT_TEXT = ['checkbox', 'radio', 'range', 'color', 'file', 'image', 'password'];
/** Letters that are nearer than this many pixels are one word. */
const TOUCHING = 1.5;

function childrenOf(element: Element): Node[] {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : [...(element.shadowRoot ?? element).childNodes];
}

function parentOf(node: Element | Text): Element | null {
  return node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}

/** Whether some of a box inside this element is on the page, or can be scrolled to. */
function isInReach(box: DOMRect, inside: Element): boolean {
  let { left, right, top, bottom } = box;
  let position = 'static';
  for (let at: Element | null = inside; at && at !== document.body; at = parentOf(at)) {
    const style = getComputedStyle(at);
    if (style.clip.startsWith('rect(0px, 0px, 0px') || style.clipPath === 'inset(50%)') return false;
    const escapes = position === 'fixed' || (position === 'absolute' && style.position === 'static');
    if (style.display === 'contents' || (escapes && style.transform === 'none')) continue;
    position = style.position;
    if (style.display === 'inline') continue;
    const edge = at.getBoundingClientRect();
    if (/auto|scroll/.test(style.overflowX) && at.scrollWidth > at.clientWidth) ({ left, right } = edge);
    else if (style.overflowX !== 'visible') [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
    if (/auto|scroll/.test(style.overflowY) && at.scrollHeight > at.clientHeight) ({ top, bottom } = edge);
    else if (style.overflowY !== 'visible') [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
  }
  if (right - left <= 1 || bottom - top <= 1) return false;
  if (position === 'fixed') return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  return right + scrollX > 0 && bottom + scrollY > 0;
}

function isPainted(element: Element): boolean {
  const { display, visibility } = getComputedStyle(element);
  const parent = parentOf(element);
  if (display === 'contents' && parent) return visibility === 'visible' && isPainted(parent);
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

export function isVisible(element: Element): boolean {
  return isPainted(element) && isInReach(element.getBoundingClientRect(), element);
}

/** What a field shows, or nothing for any other element. */
function shownIn(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement) {
    const shown = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
    return [...shown].map(({ label }) => label).join(' ');
  }
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return undefined;
  return (WITHOUT_TEXT.includes(element.type) ? '' : element.value) || element.placeholder;
}

function writtenByStyle(element: Element, pseudo: string): string {
  const { content, display, visibility, opacity } = getComputedStyle(element, pseudo);
  if (display === 'none' || visibility !== 'visible' || opacity === '0' || content.includes('url(')) return '';
  const strings = content.split('" / "')[0]?.match(/(?<=^"| ")(\\.|[^"\\])+/g) ?? [];
  return strings.map((text) => ` ${text.replace(/\\[\da-f]+ ?/g, ' ')} `).join('');
}

export function look(): Sight {
  const sight: Sight = { text: '', names: '', links: [] };
  let last: DOMRect | undefined;

  function readText(node: Text, parent: Element): void {
    const range = new Range();
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()];
    const [first] = boxes;
    const isFolded = parent.matches('details:not([open])');
    if (!first || isFolded || !isPainted(parent) || !boxes.some((box) => isInReach(box, parent))) return;
    const touches = last && Math.abs(first.left - last.right) < TOUCHING && Math.abs(first.bottom - last.bottom) < 3;
    sight.text += (touches ? '' : ' ') + node.data;
    last = boxes.at(-1);
  }

  function read(element: Element): void {
    const visible = isVisible(element);
    if (element instanceof HTMLAnchorElement && element.href && !element.hasAttribute('download')) {
      const label = `${element.textContent} ${element.title} ${element.ariaLabel ?? ''}`.trim();
      const inContent = visible && !element.closest('nav, header, footer, [role=navigation]');
      sight.links.push({ url: element.href, label, inContent });
    }
    const value = shownIn(element);
    if (visible) {
      sight.names += ` ${['alt', 'title', 'aria-label'].map((name) => element.getAttribute(name)).join(' ')}`;
      sight.text += value === undefined ? writtenByStyle(element, '::before') : ` ${value} `;
    }
    if (value !== undefined) return;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) read(child);
      else if (child instanceof Text) readText(child, element);
    }
    if (visible) sight.text += writtenByStyle(element, '::after');
  }

  if (document.body) read(document.body);
  return sight;
}
