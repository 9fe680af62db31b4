import { type Element, findAll, lineOf, totalBefore } from './element.ts';
import type { Metadata } from './metadata.ts';
import { ownPrice } from './prices.ts';
import { BLOCK, HEADING } from './tags.ts';

/** Where a page itself says that its content is. This outranks what any box is called, and how much prose it has. */
export interface Subject {
  headline: Element | undefined;
  /** Boxes that are marked as an article's body, the paragraph that the page's summary quotes, and a product's price. */
  passages: Element[];
}

/** Punctuation and entities are spelled differently in a summary and in the text, so only plain words are compared. */
const PLAIN_WORDS = /[\p{L}\p{N}][\p{L}\p{N} ]{23,39}/gu;
/** A summary that is found more prose than this from the headline is the site's, and not the page's. */
const FARTHEST_QUOTE = 1500;

/** Finds the headline, and the passages that a page vouches for. */
export function findSubject(root: Element, { title, summary, isProduct }: Metadata): Subject {
  const headline = findHeadline(root, title);
  const quotes = summary.match(PLAIN_WORDS) ?? [];
  const price = isProduct && headline ? ownPrice(headline) : undefined;
  const passages = price ? [price] : [];
  let distance = -totalBefore(headline ?? root, 'prose');
  findAll(root, (element) => {
    if (element.prose === 0) return true;
    const isMarked = element.get('itemprop') === 'articleBody';
    if (!isMarked && !isParagraph(element)) return false;
    const isQuoted = !isMarked && Math.abs(distance) < FARTHEST_QUOTE && says(element, quotes);
    if (isQuoted) quotes.length = 0;
    if (isMarked || isQuoted) passages.push(element);
    distance += element.prose;
    return true;
  });
  return { headline, passages };
}

/** How much an element has to say. Words in links mostly speak of other pages, and count for little. */
export function weightOf({ text, linkText, prose }: Element): number {
  return text - 0.8 * Math.min(linkText, text - prose);
}

/** Whether an element is a block whose text is mostly its own. */
export function isParagraph({ traits, ownText, text }: Element): boolean {
  return (traits & BLOCK) !== 0 && ownText > text / 2;
}

/** The heading that makes up most of the page's title, or else the first `h1`, which may be only the site's name. */
function findHeadline(root: Element, title: string): Element | undefined {
  const headings = findAll(root, ({ traits, holds }) => (traits & HEADING) !== 0 || !(holds & HEADING));
  const [first, second] = ['h1', 'h2'].map((level) => headings.filter(({ name, text }) => name === level && text > 0));
  const isTitle = (heading: Element): boolean => {
    const line = heading.text > title.length / 2 ? lineOf(heading) : '';
    return line.length > title.length / 2 && title.includes(line);
  };
  return first?.find(isTitle) ?? second?.find(isTitle) ?? first?.[0];
}

function says({ children }: Element, quotes: string[]): boolean {
  return children.some((child) =>
    typeof child === 'string' ? quotes.some((quote) => child.includes(quote)) : says(child, quotes),
  );
}
