import { type Child, type Element, lineOf } from './element.ts';
import { dropAll, prune, type Verdict } from './prune.ts';
import type { Regions } from './regions.ts';
import { BLOCK, FIELD, HEADING, LIST, PREFORMATTED, TABLE } from './tags.ts';
import { holdsValues } from './values.ts';

const LONGEST_CAPTION = 400;
const LONGEST_ADVERT_LABEL = 20;
const ADVERT_LABEL = /^\W*(?:ad|advert(?:isement)?|sponsored|anzeige|werbung|publici(?:dade?|té)|реклама)\W*$/i;

/** Takes from a body of prose what interrupts it: captions and galleries, and in an article lists of links too. */
export function trimBody(body: Element, regions: Regions, isArticle: boolean): void {
  const isRunningText = isArticle && body.prose > body.text / 2;
  const longestCaption = LONGEST_CAPTION + (isArticle ? body.prose / 3 : 0);
  prune(body, (element): Verdict => {
    if (isAdvertLabel(element)) return 'drop';
    const isCaption = element.text > 0 && element.prose < longestCaption && regions.of(element) === 'caption';
    if (isCaption && !holdsValues(element)) return 'drop';
    if (!((element.traits | element.holds) & BLOCK)) return 'keep';
    if (element.traits & (TABLE | HEADING | PREFORMATTED) || element.name === 'li') return 'keep';
    return isRunningText && isLinks(element) ? 'drop' : 'enter';
  });
  if (!isRunningText) return;
  const trailer = body.children.slice(body.children.findLastIndex(isPartOfText) + 1);
  dropAll(body, new Set(trailer.filter((child) => typeof child !== 'string')));
}

function isAdvertLabel(element: Element): boolean {
  const { traits, text, ownText } = element;
  return (traits & BLOCK) !== 0 && ownText > 0 && text < LONGEST_ADVERT_LABEL && ADVERT_LABEL.test(lineOf(element));
}

function isLinks({ prose, text, linkText, holds }: Element): boolean {
  return prose === 0 && linkText > text * 0.85 && !(holds & TABLE);
}

/** What follows the last of these is the remains of an article's surroundings, such as the heading of a dropped box. */
function isPartOfText(child: Child): boolean {
  if (typeof child === 'string') return child.trim() !== '';
  if (child.prose > 0 || child.name === 'p' || !(child.traits & BLOCK)) return true;
  return ((child.traits | child.holds) & (LIST | TABLE | FIELD)) !== 0;
}
