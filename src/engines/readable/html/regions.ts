import { type Element, lineOf } from './element.ts';
import { HEADING } from './tags.ts';

/**
 * What an element's tag, role, class and id say that it is. `boilerplate` is the site's banner, menus and footer;
 * an `extra` is any box that a page has besides its content. A `note`, such as an author, a tag or an offer, is an
 * extra beside an article, but may be the content of another kind of page.
 */
export type Region =
  'pager' | 'boilerplate' | 'comments' | 'reviews' | 'aside' | 'extra' | 'note' | 'caption' | 'unknown';

/** In order of precedence. */
const WORDS: [Region, string][] = [
  ['pager', 'pagination paginator paginate pager paging page-?nav[a-z]* page-?numbers page-?links'],
  [
    'boilerplate',
    `nav navbar navigation (?:main|top|sub|mega|site)?menu (?:top|side|main|sub|site)nav masthead topbar skip
    (?:site|global|main)[-_]*header (?:site|page|global)?footer breadcrumbs? cookies?(?:banner|bar|consent|notice)? consent gdpr`,
  ],
  ['aside', 'side-?bar aside rail'],
  [
    'extra',
    `share sharing related(?:posts)? recommend(?:ed|ations?) similar upsell newsletter subscribe ads? advert[a-z]*
    sponsor[a-z]* toc toolbar dropdown tooltip filters? facets? sort(?:ing)? copyright disclaimer signature popup buttons controls
    (?:user|profile)-?(?:extras|stats|title|info|posts|joined|rank)`,
  ],
  ['comments', 'comments? commentlist'],
  ['reviews', 'reviews'],
  [
    'note',
    `byline meta author bio dateline timestamp tags social promo subscription signup login popular trending
    recirc[a-z]* modal print`,
  ],
  ['caption', 'caption credits? gallery slideshow'],
];
const PATTERNS = WORDS.map(([region, words]) => ({
  region,
  pattern: new RegExp(`^(?:${words.split(/\s+/).join('|')})$`),
}));
const ANY_WORD = new RegExp(
  `(?<![a-z])(?:${WORDS.flatMap(([, words]) => words.split(/\s+/)).join('|')})(?![a-z])`,
  'g',
);
/** Classes such as `has-sidebar` and `tag-social` describe the content, and utility classes only its looks. */
const NOT_A_NAME = /(?:^|\s)(?:(?:has|with|no|is|tag|category)[-_]\S*|[^\s:[]*[:[]\S*)/g;
const LONGEST_NAMES = 200;
/** A longer id is made from a heading's words. */
const LONGEST_ID = 30;

const BY_TAG = new Map<string, Region>([
  ['nav', 'boilerplate'],
  ['footer', 'boilerplate'],
  ['search', 'boilerplate'],
  ['aside', 'aside'],
  ['button', 'extra'],
  ['figcaption', 'caption'],
]);
/** With more text than this beside its links, it holds the list that it pages. */
const LONGEST_PAGER = 300;
const LONGEST_COMMAND = 20;
const BOILERPLATE_ROLES = new Set(['banner', 'contentinfo', 'search', 'menu', 'menubar']);

const EXTRA_HEADING =
  /^(?:(?:related|similar|recommended|popular|trending|sponsored|recent|latest)(?: (?:articles?|posts?|stories|products?|items?|threads|topics|content|news|now|for you)\b|:?$)|you (?:may|might)(?: also)? (?:like|enjoy|be interested)|(?:customers|people)(?: who \w+ this \w+)? also|frequently bought|recently viewed|most (?:read|popular)|more (?:from|stories|like this)|read (?:more|next)|share this|leave a (?:reply|comment))/i;
const LONGEST_EXTRA_HEADING = 60;

/** Names the regions of one page, which uses the same few class lists over and over. */
export class Regions {
  readonly #byNames = new Map<string, Region>([['', 'unknown']]);

  of(element: Element): Region {
    const named = this.byName(element);
    if (named === 'pager') return element.text - element.linkText > LONGEST_PAGER ? 'unknown' : named;
    if (element.name === 'nav' && /pagina|pages/i.test(element.get('aria-label') ?? '')) return 'pager';
    // The header of an article or a card has a heading, or words of its own.
    if (element.name === 'header' && !(element.holds & HEADING) && element.linkText > element.text * 0.8)
      return 'boilerplate';
    // A button that unfolds a section is its heading.
    if (element.name === 'button' && element.text > LONGEST_COMMAND && element.has('aria-expanded')) return named;
    const role = element.get('role');
    if (role === 'dialog') return 'extra';
    return role && BOILERPLATE_ROLES.has(role) ? 'boilerplate' : (BY_TAG.get(element.name) ?? named);
  }

  /** What its class and id alone say. An id that is made from its heading gives its topic, and names no region. */
  byName(element: Element): Region {
    const byClass = this.#named(element.className);
    if (byClass !== 'unknown' || element.id.length >= LONGEST_ID) return byClass;
    const byId = this.#named(element.id);
    return byId !== 'unknown' && isNamedAfterHeading(element) ? 'unknown' : byId;
  }

  #named(names: string): Region {
    let region = this.#byNames.get(names);
    if (!region) {
      region = regionOfNames(names.slice(0, LONGEST_NAMES));
      this.#byNames.set(names, region);
    }
    return region;
  }
}

/** Whether a heading is one that sites put over what is not a page's content, such as "Related articles". */
export function announcesExtra(heading: Element): boolean {
  return heading.text <= LONGEST_EXTRA_HEADING && heading.name !== 'h1' && EXTRA_HEADING.test(lineOf(heading));
}

function isNamedAfterHeading(box: Element): boolean {
  let first: Element | undefined = box;
  while (first && !(first.traits & HEADING))
    first = first.children.find((child): child is Element => typeof child !== 'string' && child.text > 0);
  // Generators number headings and repeated ids, and differ in what they make of punctuation.
  const letters = (words: string): string => words.toLowerCase().replace(/[^a-z]/g, '');
  return first !== undefined && first.text < LONGEST_ID * 2 && letters(lineOf(first)) === letters(box.id);
}

function regionOfNames(names: string): Region {
  const lower = names.toLowerCase();
  const words = lower === names ? lower : names.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();
  const found = words.search(ANY_WORD) < 0 ? null : words.replace(NOT_A_NAME, ' ').match(ANY_WORD);
  return (found && PATTERNS.find(({ pattern }) => found.some((word) => pattern.test(word)))?.region) ?? 'unknown';
}
