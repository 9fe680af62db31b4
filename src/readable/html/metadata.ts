import { type Element, lineOf, textOf } from './element.ts';
import type { Page } from './tree.ts';

export type Claim = 'firm' | 'weak' | 'none';

/** What a page says about itself. Nothing here is masked yet. */
export interface Metadata {
  title: string;
  author: string;
  date: string;
  /** It describes itself to search engines or social sites, which an application's pages have no reason to do. */
  published: boolean;
  /** How firmly it calls itself an article. Many sites give every page the `og:type` of one, which is `weak`. */
  article: Claim;
}

/** A shorter description is an application's name. */
const SHORTEST_DESCRIPTION = 50;
const ARTICLE_TYPE = /"@type"\s*:\s*\[?\s*"\w*(?:Article|BlogPosting)"/;
const THREAD_TYPE = /"@type"\s*:\s*"(?:DiscussionForumPosting|QAPage)"/;
const AUTHOR = /"author"\s*:\s*\[?\s*(?:\{[^{}]{0,500}?"name"\s*:\s*)?"([^"\\]{1,200})"/;
const DATE = /"datePublished"\s*:\s*"([^"\\]{1,40})"/;

/** The listed elements of a tag. */
export function listed(page: Page, name: string): Element[] {
  return page.listed.get(name) ?? [];
}

export function readMetadata(page: Page): Metadata {
  const meta = new Map<string, string>();
  for (const element of listed(page, 'meta')) {
    const key = element.keyword('property') || element.keyword('name') || element.keyword('itemprop');
    if (!meta.has(key)) meta.set(key, element.get('content') ?? '');
  }
  const linkedData = listed(page, 'script').filter((script) => script.get('type') === 'application/ld+json');
  const search = (pattern: RegExp): RegExpExecArray | undefined =>
    linkedData.map((script) => pattern.exec(textOf(script))).find(Boolean) ?? undefined;
  const firstText = (name: string): string => listed(page, name).slice(0, 1).map(lineOf).join('');
  const published = meta.get('article:published_time') || meta.get('datepublished');
  const isDescribed =
    linkedData.length > 0 ||
    meta.has('og:title') ||
    meta.has('twitter:card') ||
    (meta.get('description')?.length ?? 0) > SHORTEST_DESCRIPTION;
  return {
    title:
      firstText('title') || meta.get('og:title') || listed(page, 'h1').filter(isShown).slice(0, 1).map(lineOf).join(''),
    author: search(AUTHOR)?.[1] || meta.get('author') || '',
    date: published || search(DATE)?.[1] || listed(page, 'time').find(isShown)?.get('datetime') || '',
    published: isDescribed && !/noindex/i.test(meta.get('robots') ?? ''),
    article: search(THREAD_TYPE)
      ? 'none'
      : published || search(ARTICLE_TYPE)
        ? 'firm'
        : meta.get('og:type') === 'article'
          ? 'weak'
          : 'none',
  };
}

export function isShown(element: Element): boolean {
  return !element.hidden;
}
