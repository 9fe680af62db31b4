import type { Element } from './element.ts';

/** What an element's tag, role, class and id say that it is. */
export type Region = 'chrome' | 'aside' | 'extra' | 'comments' | 'pager' | 'unknown';

function words(list: string): RegExp {
  return new RegExp(`(?:^|[^a-z])(?:${list.trim().split(/\s+/).join('|')})(?![a-z])`);
}

const PAGER = words('pagination paginator paginate pager paging page-?nav[a-z]* page-?numbers page-?links');
const CHROME =
  words(`nav navbar navigation (?:main|top|sub|mega|site)?menu (?:top|side|main|sub|site)nav masthead topbar
  (?:site|global|main)[-_]*header (?:site|page)?footer breadcrumbs? skip cookies? consent gdpr onetrust`);
const ASIDE = words('side-?bar aside rail');
const COMMENTS = words('comments? commentlist disqus respond');
const EXTRA =
  words(`share sharing sharedaddy social related relatedposts recommended recommendations? recirc[a-z]* promo
  newsletter subscribe subscription signup ads? advert[a-z]* sponsor[a-z]* outbrain taboola popular trending modal popup
  drawer tags byline meta bio author caption credits? toc toolbar dropdown tooltip print filters? facets? login
  more-?(?:stories|from|news) read-?more read-?next copyright disclaimer signature cta`);
/** Classes such as `has-sidebar` and `tag-social` describe the content, and utility classes only its looks. */
const NOT_A_NAME = /(?:^|\s)(?:(?:has|with|no|is|tag|category|js-has)[-_]\S*|\S*[:[]\S*)/g;

const REGION_OF_TAG = new Map<string, Region>(
  Object.entries({
    nav: 'chrome',
    footer: 'chrome',
    search: 'chrome',
    aside: 'aside',
    figcaption: 'extra',
    button: 'extra',
  } as const),
);
const REGION_OF_ROLE = new Map<string, Region>(
  Object.entries({
    banner: 'chrome',
    contentinfo: 'chrome',
    search: 'chrome',
    menu: 'chrome',
    menubar: 'chrome',
    dialog: 'extra',
  } as const),
);

/** Names the regions of one page, which uses the same few class lists over and over. */
export class Regions {
  readonly #byNames = new Map<string, Region>();

  of(element: Element): Region {
    const named = this.#named(element.className);
    const region = named === 'unknown' && element.id.length < 30 ? this.#named(element.id) : named;
    if (region === 'pager' || (element.name === 'nav' && /pag/i.test(element.get('aria-label') ?? ''))) return 'pager';
    return REGION_OF_TAG.get(element.name) ?? REGION_OF_ROLE.get(element.get('role') ?? '') ?? region;
  }

  #named(names: string): Region {
    if (names === '') return 'unknown';
    let region = this.#byNames.get(names);
    if (!region) {
      region = regionOfNames(names);
      this.#byNames.set(names, region);
    }
    return region;
  }
}

function regionOfNames(names: string): Region {
  const text = names
    .slice(0, 200)
    .replace(/(?<=[a-z])(?=[A-Z])/g, '-')
    .toLowerCase()
    .replace(NOT_A_NAME, ' ');
  if (PAGER.test(text)) return 'pager';
  if (COMMENTS.test(text)) return 'comments';
  if (CHROME.test(text)) return 'chrome';
  if (ASIDE.test(text)) return 'aside';
  return EXTRA.test(text) ? 'extra' : 'unknown';
}
