import { type Element, findAll, total } from './element.ts';
import type { Claim } from './metadata.ts';
import { dropAll } from './prune.ts';
import { announcesExtra, type Region, type Regions } from './regions.ts';
import { isParagraph, type Subject, weightOf } from './subject.ts';
import { BLOCK, CORE, HEADING, PREFORMATTED, TABLE } from './tags.ts';
import { holdsValues, isValues } from './values.ts';

/** A name is only a hint. Boxes that weigh this many times the rest of the page are content, whatever their name. */
const OUTWEIGHS: Record<string, number> = { boilerplate: 3, reviews: 4, aside: 2, extra: 2, note: 2, comments: 0.5 };
/** A box needs far less weight where the content should open, and so do several of a kind: the entries of a list. */
const FAVOUR = { opening: 10, entries: 6 };
/** An opening is a box of some length, with little prose between it and the headline. */
const OPENING = { shortest: 150, farthest: 250 };
const TEXT = { paragraphs: 5, prose: 1000, share: 0.3 };
const SMALL_PRINT = 0.2;
const FEWEST = { entries: 4, titles: 12 };
/** Each round can open one more of several misnamed boxes that lie inside each other. */
const MOST_ROUNDS = 4;
const LONGEST_PHRASE = 60;

type Suspect = { region: Region; isOpening: boolean };

/**
 * Drops the parts of a published page that their names give away: menus, side boxes, promotions and comments.
 * Nothing that holds the subject is dropped, nor anything that has too much to say.
 */
export function dropClutter(
  root: Element,
  regions: Regions,
  claim: Claim,
  subject: Subject,
  insets: Set<Element>,
): void {
  const { headline, passages } = subject;
  const isArticle = claim === 'firm' || claim === 'weak';
  const spared = new Set<Region>(isArticle ? [] : claim === 'thread' ? ['note', 'comments'] : ['note']);
  const content = new Set<Element>();
  for (const inner of [headline, ...passages])
    for (let outer = inner; outer && !content.has(outer); outer = outer.parent) content.add(outer);

  const findSuspects = (): Map<Element, Suspect> => {
    const suspects = new Map<Element, Suspect>();
    let told = headline ? Number.NEGATIVE_INFINITY : 0;
    const suspect = (box: Element | undefined, region: Region): boolean => {
      if (!box || content.has(box) || insets.has(box) || !OUTWEIGHS[region] || spared.has(region)) return false;
      if ((box.traits | box.holds) & CORE && box.name !== 'nav') return false;
      if ((!isArticle && region === 'aside' && isFactBox(box)) || (told >= 0 && isText(box, root))) return false;
      suspects.set(box, { region, isOpening: box.name !== 'footer' && told >= 0 && told < OPENING.farthest });
      return true;
    };
    findAll(root, (element) => {
      if (element === headline) told = 0;
      if (element.parent && suspects.has(element.parent)) return true;
      if (element.traits & HEADING) suspect(extraSection(element), 'extra');
      if (isIndivisible(element) || suspect(element, regions.of(element))) return true;
      if (element.prose > 0 && isParagraph(element)) told += element.ownText;
      return false;
    });
    return suspects;
  };

  let suspects = findSuspects();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const misnamed = misnamedAmong(suspects, root, claim === 'firm');
    if (misnamed.length === 0) break;
    for (const box of misnamed) {
      content.add(box);
      // The posts of a thread are named like the box around them.
      const region = suspects.get(box)?.region;
      if (region === 'comments' || region === 'reviews') spared.add(region).add('note');
    }
    suspects = findSuspects();
  }
  dropAll(root, new Set(suspects.keys()));
}

/** The boxes, kind by kind, that have too much to say to be left out. */
function misnamedAmong(suspects: Map<Element, Suspect>, root: Element, isArticle: boolean): Element[] {
  const kinds = new Map<string | Element, Suspect & { boxes: Element[]; weight: number }>();
  const restProse = root.prose - total([...suspects.keys()], 'prose');
  let rest = weightOf(root);
  for (const [box, { region, isOpening }] of suspects) {
    const key = region === 'comments' ? region : box.kind === '' ? box : region + box.kind;
    const kind = kinds.get(key) ?? { region, isOpening: false, boxes: [], weight: 0 };
    kinds.set(key, kind);
    kind.boxes.push(box);
    rest -= weightOf(box);
    // A footer's small print is often longer than the page, and a menu below the headline is still a menu.
    kind.weight += weightOf(box) * (box.name === 'footer' ? SMALL_PRINT : 1);
    kind.isOpening ||= isOpening && (region === 'boilerplate' ? box.prose : box.text) > OPENING.shortest;
  }
  const cases = [...kinds.values()].map(({ region, isOpening, boxes, weight }) => {
    if (region === 'comments' && isArticle && !isOpening) return { boxes, strength: 0 };
    const areEntries = !isArticle && region !== 'boilerplate' && boxes.length >= FEWEST.entries;
    const areTitles = areEntries && boxes.length >= FEWEST.titles && boxes.every(isTitle);
    const favour = (isOpening ? FAVOUR.opening : 1) * (areEntries && region === 'extra' ? FAVOUR.entries : 1);
    // Beside a long list of links or labels, a text shows in the prose and not in the weight.
    const prose = boxes[0]?.name === 'footer' ? 0 : total(boxes, 'prose');
    const times = Math.max((weight * favour) / (rest + 1), prose > TEXT.prose ? prose / (restProse + 1) : 0);
    return { boxes, strength: Math.max(times / (OUTWEIGHS[region] ?? 1), areTitles ? 2 : 0) };
  });
  // Where next to nothing is left, every box outweighs it. Those with a far weaker case wait for the next round.
  const least = cases.reduce((most, { strength }) => Math.max(most, strength / 10), 1);
  return cases.flatMap(({ boxes, strength }) => (strength > least ? boxes : []));
}

/** A run of paragraphs that is much of a page's prose is its text, and no menu, offer or list of comments. */
function isText(box: Element, root: Element): boolean {
  if (box.name === 'footer' || box.prose < Math.max(TEXT.prose, root.prose * TEXT.share)) return false;
  const paragraphs = box.children.filter((child) => typeof child !== 'string' && child.name === 'p' && child.prose > 0);
  return paragraphs.length >= TEXT.paragraphs;
}

/** A box with no telling name may still start with a telling heading. */
function extraSection(heading: Element): Element | undefined {
  if (!announcesExtra(heading)) return undefined;
  const startsWith = (outer: Element, inner: Element): boolean =>
    outer.children.find((child) => (typeof child === 'string' ? child.trim() !== '' : child.text > 0)) === inner;
  let section = heading;
  while (section.parent && section.text < heading.text + LONGEST_PHRASE && startsWith(section.parent, section))
    section = section.parent;
  return section.linkText > 0 ? section : undefined;
}

/** Nothing is taken from a heading, from code, from a table of data, or from the middle of a sentence. */
function isIndivisible(element: Element): boolean {
  const { traits, text, parent } = element;
  if (text === 0 || traits & (PREFORMATTED | HEADING) || element.name === 'code') return true;
  if (traits & TABLE) return !(element.holds & CORE) && isValues(element);
  return !(traits & BLOCK) && text < LONGEST_PHRASE && (parent?.ownText ?? 0) > text * 2;
}

/** A side box of facts about the page's subject, as against one of links with a few figures among them. */
function isFactBox(box: Element): boolean {
  return box.linkText <= box.text * 0.3 && holdsValues(box);
}

function isTitle({ holds, text, linkText }: Element): boolean {
  return (holds & HEADING) !== 0 && linkText > text / 2;
}
