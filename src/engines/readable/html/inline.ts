import type { Redactor } from '../../../core/redact/redactor.ts';
import { emphasise } from '../../meaning/emphasis.ts';
import { givenName } from '../../meaning/icons.ts';
import { trimLoose, withoutInvisible } from '../../meaning/white-space.ts';
import { codeSpan } from '../blocks.ts';
import { escapeInline, oneLine } from '../escape.ts';
import { maskHref } from '../run-redactor.ts';
import { type Child, closest, type Element, findAll, lineOf, textOf } from './element.ts';
import { writeField } from './fields.ts';
import type { LinkWriter } from './links.ts';
import { sourceOf } from './source.ts';
import { ASIDE, BLOCK, CELL, FIELD, IMAGE, LINK, PREFORMATTED, TABLE_PART } from './tags.ts';

const MARKS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*' }));
const CODE = new Set(['code', 'kbd', 'samp', 'tt']);
const ICON = /\.(?:svg|ico|gif)(?:$|\?)|icon|avatar|emoji|logo/i;
const WORD = /[\p{L}\p{N}]/u;
const LONGEST_CAPTION = 200;
const LOOSE = / {2}|\n/;

/** Squeezes what `Inline` wrote, and puts `separator` at each of its breaks, other than after a label's colon. */
export function joinLines(markdown: string, separator: string): string {
  if (!LOOSE.test(markdown)) return trimLoose(markdown);
  return trimLoose(markdown).replace(/[ \n]{2,}|\n/g, (gap: string, at: number, whole: string) =>
    gap.includes('\n') && (separator === '\n' || whole[at - 1] !== ':') ? separator : ' ',
  );
}

/** Writes elements as running Markdown, with a line break for every block inside them. The text is already masked. */
export class Inline {
  readonly #writeLink: LinkWriter;
  readonly #redactor: Redactor;
  readonly #openMarks = new Set<string>();
  #inLink = false;

  constructor(writeLink: LinkWriter, redactor: Redactor) {
    this.#writeLink = writeLink;
    this.#redactor = redactor;
  }

  /** What is inside the element. */
  content(element: Element): string {
    let markdown = '';
    for (const child of element.children) markdown += this.write(child);
    return markdown;
  }

  /** What is inside the element on one line, or failing that its name for screen readers. */
  label(element: Element, separator: string): string {
    return joinLines(this.content(element), separator) || this.#nameOf(element);
  }

  write(child: Child): string {
    if (typeof child === 'string') return escapeInline(child);
    const markdown = child.emphasis ? emphasise(this.#element(child), child.emphasis) : this.#element(child);
    return child.apart ? ` ${markdown}` : markdown;
  }

  /** Where a link leads, or nothing when it is not one to follow. */
  targetOf(link: Element): string | undefined {
    return this.#inLink ? undefined : this.#writeLink(link.href ?? link.get('src'));
  }

  /** Masks text that comes from an attribute, which may be an address. */
  mask(value: string): string {
    return maskHref(this.#redactor, withoutInvisible(value));
  }

  #element(element: Element): string {
    const { name, traits } = element;
    if (traits & LINK) return this.#link(element);
    if (traits & ASIDE) return escapeInline(this.mask(element.spoken));
    if (traits & CELL) return this.#innerCell(element);
    if (traits & PREFORMATTED) return `\n${this.#code(element)}\n`;
    if (traits & BLOCK) return `\n${this.content(element)}\n`;
    if (traits & FIELD) return ` ${writeField(element, this.#redactor)} `;
    if (traits & IMAGE) return this.#image(element);
    if (name === 'br') return '\n';
    if (name === 'button' || name === 'text')
      return ` ${joinLines(this.content(element), ' ') || this.#nameInCell(element)} `;
    if (CODE.has(name) && !(element.holds & (LINK | BLOCK | FIELD))) return this.#code(element);
    const mark = MARKS.get(name);
    return mark && element.text > 0 && !this.#openMarks.has(mark) ? this.#marked(element, mark) : this.content(element);
  }

  #code(element: Element): string {
    return code(sourceOf(element, (words) => this.mask(words)));
  }

  #innerCell(cell: Element): string {
    const label = this.label(cell, ' ');
    return label === '' && cell.text === 0 && !cell.parent?.text
      ? ''
      : `${label}${cell.parent?.children.at(-1) === cell ? '' : '; '}`;
  }

  /** Elsewhere a button without words is a tool. In a cell it may be the value, such as a switch that is on. */
  #nameInCell(control: Element): string {
    const cell = closest(control, 'td');
    const name = cell?.text === 0 ? this.#nameOf(control) : '';
    return name && ` (${name}) `;
  }

  #marked(element: Element, mark: string): string {
    this.#openMarks.add(mark);
    const inner = this.content(element);
    this.#openMarks.delete(mark);
    return inner.trim().includes('\n') || !WORD.test(inner) ? inner : around(inner, mark, inner.trim(), mark);
  }

  #link(link: Element): string {
    const target = this.targetOf(link);
    // A heading's link to itself is a sign such as ¶ or #.
    if (!target)
      return link.href?.startsWith('#') && /^\s*[¶#§🔗]\s*$/u.test(textOf(link))
        ? ''
        : this.content(link) || this.#nameInCell(link);
    this.#inLink = true;
    const inner = this.content(link);
    this.#inLink = false;
    const label = joinLines(inner, ' ') || this.#nameOf(link) || unnamedLinkLabel(link);
    return label === '' ? inner : around(inner, '[', label, `](${target})`);
  }

  #image(image: Element): string {
    const description = this.#attribute(image.get('alt') ?? image.get('title'));
    if (description === '') return this.content(image);
    if (repeatsWords(image)) return '';
    const source = image.get('src') ?? '';
    const target = this.#inLink || ICON.test(source) ? '' : (this.#writeLink(source) ?? '');
    return target === '' && standsForWord(image) ? ` ${description} ` : `![${description}](${target})`;
  }

  #nameOf(element: Element): string {
    return this.#attribute(
      element.spoken ||
        givenName(element) ||
        findAll(element, (inner) => !!givenName(inner)).map(givenName)[0] ||
        element.icon,
    );
  }

  #attribute(value: string | undefined): string {
    return value ? escapeInline(oneLine(this.mask(value))) : '';
  }
}

/** An icon in a cell is a value, such as "Yes", and one that is all of a label or a button is its name. */
function standsForWord({ parent }: Element): boolean {
  if (!parent) return false;
  return (parent.traits & CELL) !== 0 || (parent.text === 0 && (parent.name === 'label' || parent.name === 'button'));
}

/** A link with no name is kept where nothing else is likely to lead to its target. */
function unnamedLinkLabel(link: Element): string {
  if (link.name === 'iframe' || link.name === 'frame') return 'frame';
  const hint = /next|prev|download|edit/i.exec(`${link.get('rel')} ${link.className}`)?.[0];
  return hint?.toLowerCase() ?? (link.parent && link.parent.traits & CELL ? 'link' : '');
}

/** Wraps `core`, and keeps the spaces at the ends of `inner` outside, where Markdown needs them. */
function around(inner: string, before: string, core: string, after: string): string {
  return spaceOf(inner[0]) + before + core + after + spaceOf(inner[inner.length - 1]);
}

function spaceOf(character: string | undefined): string {
  return character === ' ' || character === '\n' ? character : '';
}

/** Each line as a code span, with the white space that is held in it. */
function code(text: string): string {
  const span = (line: string): string => (line.trim() === '' ? line : around(line, '', codeSpan(trimLoose(line)), ''));
  return text.split('\n').map(span).join('\n');
}

/** A picture beside the words of its own description adds nothing to them. */
function repeatsWords(image: Element): boolean {
  const around = image.parent?.text === 0 ? image.parent.parent : image.parent;
  const description = oneLine(image.get('alt') ?? image.get('title') ?? '').toLowerCase();
  return (
    !!around &&
    around.text < LONGEST_CAPTION &&
    lineOf(around).toLowerCase().includes(description) &&
    !(around.traits & TABLE_PART && !(around.traits & CELL))
  );
}
