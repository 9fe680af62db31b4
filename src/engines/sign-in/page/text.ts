import { eachChild } from '../../view/page/deep.ts';
import { MAINTENANCE, TEASER } from '../../walls/answers.ts';
import { plain } from '../../walls/words.ts';

/** Past this, a page is neither a teaser nor a stand-in for one that is missing, and counting on tells nothing. */
const MOST_CHARACTERS = 50_000;

/** How much text a person is shown, and whether it says that more is held back or that the site is closed. */
export function measureText(): { textLength: number; teaser: boolean; maintenance: boolean } {
  let text = '';
  const visit = (node: Node): void => {
    if (node instanceof Text) text += ` ${node.data.trim()}`.trimEnd();
    else if (node instanceof Element && text.length < MOST_CHARACTERS && isDrawn(node)) eachChild(node, visit);
  };
  if (document.body) visit(document.body);
  const maintenance = MAINTENANCE.test(plain(document.querySelector('h1')?.textContent ?? ''));
  return { textLength: text.length, teaser: TEASER.test(plain(text)), maintenance };
}

/** Where the page's links lead, those with the longest text first: on a front page they are its articles. */
export function headlineLinks(): string[] {
  const links = [...document.querySelectorAll<HTMLAnchorElement>('a[href]')].filter((link) => link.checkVisibility());
  return links.sort((a, b) => b.text.length - a.text.length).map((link) => `${link.href}`);
}

function isDrawn(element: Element): boolean {
  return element.checkVisibility() || getComputedStyle(element).display === 'contents';
}
