import { closest, type Element, findAll } from './element.ts';
import { announcesExtra, type Regions } from './regions.ts';
import { BLOCK, FIELD, HEADING, LIST } from './tags.ts';

/** With a larger share of its text in links, a side box is about other pages. */
const MOST_LINKS = 0.3;

/**
 * The parts of an author's text that are no running prose, and so look like clutter: an `<aside>` such as a warning
 * or a recipe, and a list with the heading that announces it. They are known by their place in the text.
 */
export function findInsets(root: Element, regions: Regions, headline: Element | undefined): Set<Element> {
  const insets = new Set<Element>();
  const article = headline && closest(headline, 'article');
  const visit = (box: Element, isInArticle: boolean, isSectionOfText: boolean): void => {
    const isInText = isInArticle || isSectionOfText || box.children.filter(isProseParagraph).length > 1;
    let previous: Element | undefined;
    for (const child of box.children) {
      if (typeof child === 'string' || child.text === 0) continue;
      if (child.name === 'aside') {
        const isPlaced = isInText || (box === headline?.parent && findAll(child, isPlainList).length > 0);
        if (isPlaced && speaksForItself(child, regions)) insets.add(child);
      } else if (child.traits & LIST) {
        if (isInText && previous && previous !== headline && isOwnHeading(previous) && regions.of(child) === 'unknown')
          insets.add(previous).add(child);
      } else if (child.holds & BLOCK)
        visit(child, isInArticle || child === article, isInText && child.name === 'section');
      previous = child;
    }
  };
  visit(root, false, false);
  return insets;
}

function speaksForItself(aside: Element, regions: Regions): boolean {
  return aside.linkText <= aside.text * MOST_LINKS && !(aside.holds & FIELD) && regions.byName(aside) === 'unknown';
}

function isProseParagraph(child: Element | string): boolean {
  return typeof child !== 'string' && child.name === 'p' && child.prose > 0;
}

function isPlainList({ traits, text, linkText }: Element): boolean {
  return (traits & LIST) !== 0 && linkText < text * MOST_LINKS;
}

function isOwnHeading(element: Element): boolean {
  return (element.traits & HEADING) !== 0 && !announcesExtra(element);
}
