import { type Element, findAll } from './element.ts';
import { HEADING } from './tags.ts';
import { holdsValues } from './values.ts';

/**
 * What an element's tag, role, class and id say that it is. `boilerplate` is the site's banner, menus and footer;
 * an `extra` is any box that a page has besides its content; a `credit` says who wrote something and when.
 */
export type Region =
  'pager' | 'boilerplate' | 'comments' | 'reviews' | 'aside' | 'extra' | 'credit' | 'caption' | 'unknown';

/** In order of precedence. */
const WORDS: [Region, string][] = [
  ['pager', 'pagination paginator paginate pager paging page-?nav[a-z]* page-?numbers page-?links'],
  [
    'boilerplate',
    `nav navbar navigation (?:main|top|sub|mega|site)?menu (?:top|side|main|sub|site)nav masthead topbar skip
    (?:site|global|main)[-_]*header (?:site|page|global)?footer breadcrumbs? cookies?(?:banner|bar|consent|notice)? consent gdpr onetrust`,
  ],
  ['aside', 'side-?bar aside rail'],
  [
    'extra',
    `share sharing sharedaddy social related relatedposts recommended recommendations? recirc[a-z]* similar upsell
    promo newsletter subscribe subscription signup login ads? advert[a-z]* sponsor[a-z]* outbrain taboola popular
    trending breaking ticker modal popup drawer tags bio toc toolbar dropdown tooltip print filters? facets? respond
    buttons sort sorting mini-?cart taglist form-(?:done|fail)
    more-?(?:stories|from|news) read-?next copyright disclaimer signature reactions? controls
    user-?(?:extras|stats|arrow|title|banner|info[-_]extra) profile-(?:posts|joined|rank|custom|contact)`,
  ],
  ['comments', 'comments? commentlist disqus'],
  ['reviews', 'reviews'],
  ['credit', 'byline meta author dateline timestamp'],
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
const HAS_OWN_HEADER = new Set(['main', 'article', 'section', 'li']);
const LONGEST_CARD_HEADER = 200;
/** With more text than this beside its links, it holds the list that it pages. */
const LONGEST_PAGER = 300;
const BOILERPLATE_ROLES = new Set(['banner', 'contentinfo', 'search', 'menu', 'menubar']);

/** Names the regions of one page, which uses the same few class lists over and over. */
export class Regions {
  readonly #byNames = new Map<string, Region>([['', 'unknown']]);

  of(element: Element): Region {
    const byClass = this.#named(element.className);
    const named = byClass === 'unknown' && element.id.length < LONGEST_ID ? this.#named(element.id) : byClass;
    if (named === 'pager') return element.text - element.linkText > LONGEST_PAGER ? 'unknown' : named;
    if (element.name === 'nav' && /pagina|pages/i.test(element.get('aria-label') ?? '')) return 'pager';
    if (element.name === 'form' && isInvitation(element)) return 'extra';
    if (isBanner(element)) return 'boilerplate';
    const role = element.get('role');
    if (role === 'dialog') return 'extra';
    return role && BOILERPLATE_ROLES.has(role) ? 'boilerplate' : (BY_TAG.get(element.name) ?? named);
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

/** The header of the page, as against that of an article or a card. */
function isBanner(element: Element): boolean {
  if (element.name !== 'header' && element.id !== 'header') return false;
  if (element.holds & HEADING && element.text < LONGEST_CARD_HEADER) return false;
  let outer = element.parent;
  while (outer && !HAS_OWN_HEADER.has(outer.name)) outer = outer.parent;
  return outer === undefined;
}

/** An empty form that asks for a message or an e-mail address: a reply box, a contact form or a newsletter. */
function isInvitation(form: Element): boolean {
  const asks = (field: Element): boolean => field.name === 'textarea' || field.keyword('type') === 'email';
  return findAll(form, asks).length > 0 && !holdsValues(form);
}

function regionOfNames(names: string): Region {
  const lower = names.toLowerCase();
  const words = lower === names ? lower : names.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();
  const found = words.search(ANY_WORD) < 0 ? null : words.replace(NOT_A_NAME, ' ').match(ANY_WORD);
  return (found && PATTERNS.find(({ pattern }) => found.some((word) => pattern.test(word)))?.region) ?? 'unknown';
}
