import { type Element, lineOf, textOf } from './element.ts';
import type { Page } from './tree.ts';

/**
 * How firmly a page calls itself an article. Many sites give every page the `og:type` of one, which is `weak`.
 * A `thread` says that it is no article, and so do a product, a listing and a home page, which are `other`.
 */
export type Claim = 'firm' | 'weak' | 'none' | 'thread' | 'other';

/** What a page says about itself. Nothing here is masked yet. */
export interface Metadata {
  title: string;
  author: string;
  date: string;
  /** How it sums itself up, which is often with its opening words. */
  summary: string;
  /** It describes itself to search engines or social sites, which an application's pages have no reason to do. */
  published: boolean;
  claim: Claim;
  /** It says that it offers one product. */
  isProduct: boolean;
}

/** A shorter description is an application's name. */
const SHORTEST_DESCRIPTION = 50;
const LONGEST_SUMMARY = 300;
const ARTICLE_TYPE = /"@type"\s*:\s*(?:\[\s*)?"\w{0,30}(?:Article|BlogPosting)"/;
const THREAD_TYPE = /"@type"\s*:\s*"DiscussionForumPosting"/;
const PRODUCT_TYPE = /"@type"\s*:\s*"Product(?:Group)?"/;
const LISTING_TYPE = /"@type"\s*:\s*(?:\[\s*)?"(?:CollectionPage|SearchResultsPage)"/;
const QUESTION_TYPE = /"@type"\s*:\s*"QAPage"/;
const THREAD_PATH =
  /\/(?:threads?|discussions?|comments|issues|tickets|t)\/[^/]|\/topic\/\d|(?:viewtopic|showthread)\.php/i;
/** A date and then a slug of several words. */
const ARTICLE_PATH = /\/20\d\d\/\d\d?\/(?:\d\d?\/)?(?:\w{1,30}-){3}/;
const AUTHOR = /"author"\s*:\s*(?:\[\s*)?(?:\{[^{}]{0,500}?"name"\s*:\s*)?"([^"\\]{1,200})"/;
const BODY = /"articleBody"\s*:\s*"([^"]{50,300})/;
const DATE = /"datePublished"\s*:\s*"([^"\\]{1,40})"/;

/** The listed elements of a tag. */
export function listed(page: Page, name: string): Element[] {
  return page.listed.get(name) ?? [];
}

/** Whether a listed element is visible. */
export function isShown(element: Element): boolean {
  return !element.hidden;
}

/** Reads the title, `<meta>` elements and JSON-LD of the page at `address`. */
export function readMetadata(page: Page, address: URL | undefined): Metadata {
  const path = address?.pathname ?? '';
  const isHome = path === '/' && !/[?&](?:p|\w{0,9}id)=/.test(address?.search ?? '');
  const meta = metaOf(page);
  const linkedData = listed(page, 'script')
    .filter((script) => script.get('type') === 'application/ld+json')
    .map(textOf)
    .join();
  const [title] = listed(page, 'title');
  const headline = listed(page, 'h1').find(isShown);
  const date = meta.get('article:published_time') || meta.get('datepublished');
  const isDescribed =
    linkedData !== '' ||
    meta.has('og:title') ||
    meta.has('twitter:card') ||
    (meta.get('description') ?? '').length > SHORTEST_DESCRIPTION;
  const published = isDescribed && !/noindex/i.test(meta.get('robots') ?? '');
  const isThread = THREAD_TYPE.test(linkedData) || THREAD_PATH.test(path);
  // A review or a story may describe a product or a list too.
  const hasArticle = ARTICLE_TYPE.test(linkedData);
  const isProduct =
    !hasArticle && (/product/.test(meta.get('og:type') ?? '') || (!date && PRODUCT_TYPE.test(linkedData)));
  const isListing = !hasArticle && (isHome || LISTING_TYPE.test(linkedData));
  // What answers a question is not its comments, as it is in a thread.
  const isQuestion = QUESTION_TYPE.test(linkedData) || /\/questions\/[^/]/.test(path);
  const isArticle = !!date || hasArticle || (published && ARTICLE_PATH.test(path));
  const otherClaim = meta.get('og:type') === 'article' ? 'weak' : 'none';
  const summary = BODY.exec(linkedData)?.[1] || meta.get('og:description') || meta.get('description') || '';
  return {
    title: (title && lineOf(title)) || meta.get('og:title') || (headline ? lineOf(headline) : ''),
    author: AUTHOR.exec(linkedData)?.[1] || meta.get('author') || '',
    date: date || DATE.exec(linkedData)?.[1] || listed(page, 'time').find(isShown)?.get('datetime') || '',
    summary: summary.slice(0, LONGEST_SUMMARY),
    published,
    claim: isThread ? 'thread' : isProduct || isListing || isQuestion ? 'other' : isArticle ? 'firm' : otherClaim,
    isProduct,
  };
}

function metaOf(page: Page): Map<string, string> {
  const meta = new Map<string, string>();
  for (const element of listed(page, 'meta')) {
    const key = element.keyword('property') || element.keyword('name') || element.keyword('itemprop');
    if (!meta.has(key)) meta.set(key, element.get('content') ?? '');
  }
  return meta;
}
