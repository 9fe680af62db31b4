import { type Element, lineOf, textOf } from './element.ts';
import type { Page } from './tree.ts';

/** How firmly a page calls itself an article. Many sites give every page the `og:type` of one, which is `weak`. */
export type Claim = 'firm' | 'weak' | 'none';

/** What a page says about itself. Nothing here is masked yet. */
export interface Metadata {
  title: string;
  author: string;
  date: string;
  /** It describes itself to search engines or social sites, which an application's pages have no reason to do. */
  published: boolean;
  claim: Claim;
}

/** A shorter description is an application's name. */
const SHORTEST_DESCRIPTION = 50;
const ARTICLE_TYPE = /"@type"\s*:\s*(?:\[\s*)?"\w{0,30}(?:Article|BlogPosting)"/;
const THREAD_TYPE = /"@type"\s*:\s*"(?:DiscussionForumPosting|QAPage)"/;
const THREAD_PATH =
  /\/(?:threads?|questions|discussions?|comments|issues|tickets|t)\/[^/]|\/topic\/\d|(?:viewtopic|showthread)\.php/i;
/** A date and then a slug of several words. */
const ARTICLE_PATH = /\/20\d\d\/\d\d?\/(?:\d\d?\/)?(?:\w{1,30}-){3}/;
const AUTHOR = /"author"\s*:\s*(?:\[\s*)?(?:\{[^{}]{0,500}?"name"\s*:\s*)?"([^"\\]{1,200})"/;
const DATE = /"datePublished"\s*:\s*"([^"\\]{1,40})"/;

/** The listed elements of a tag. */
export function listed(page: Page, name: string): Element[] {
  return page.listed.get(name) ?? [];
}

/** Whether a listed element is visible. */
export function isShown(element: Element): boolean {
  return !element.hidden;
}

/** Reads the title, `<meta>` elements and JSON-LD of the page at `path`. */
export function readMetadata(page: Page, path: string): Metadata {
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
  const isArticle = !!date || ARTICLE_TYPE.test(linkedData) || (published && ARTICLE_PATH.test(path));
  const otherClaim = meta.get('og:type') === 'article' ? 'weak' : 'none';
  return {
    title: (title && lineOf(title)) || meta.get('og:title') || (headline ? lineOf(headline) : ''),
    author: AUTHOR.exec(linkedData)?.[1] || meta.get('author') || '',
    date: date || DATE.exec(linkedData)?.[1] || listed(page, 'time').find(isShown)?.get('datetime') || '',
    published,
    claim: isThread ? 'none' : isArticle ? 'firm' : otherClaim,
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
