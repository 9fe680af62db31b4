import type { PageSignals, ReadMode } from '../document.ts';
import { dropFrame } from './application.ts';
import { type Element, findAll, total } from './element.ts';
import type { Metadata } from './metadata.ts';
import { lostPageLinks } from './next-page.ts';
import { ownPrice } from './prices.ts';
import { findPublished } from './publication.ts';
import { Regions } from './regions.ts';
import type { Page } from './tree.ts';

/** So much prose makes a text for reading out of a page that does not describe itself. */
const LONG_TEXT = 4000;
const SHORT_TEXT = 400;

export interface Content {
  parts: Element[];
  /** Some visible text was left out. */
  pruned: boolean;
}

/** Chooses what to show of a page, and may take the rest out of its tree. */
export function selectContent(page: Page, mode: ReadMode, metadata: Metadata, signals: PageSignals): Content {
  const { root } = page;
  if (mode === 'full') return { parts: [root], pruned: false };
  const whole = root.text;
  const regions = new Regions();
  const claim = mode === 'article' ? 'firm' : metadata.claim;
  const isPublished = claim === 'firm' || looksPublished(root, metadata, signals);
  if (!isPublished) dropFrame(root, regions);
  const price = isPublished && metadata.isProduct ? ownPrice(root) : undefined;
  const parts = isPublished ? findPublished(root, regions, claim, price) : [root];
  const pruned = total(parts, 'text') < whole;
  return { parts: pruned ? [...parts, ...lostPageLinks(page, parts)] : parts, pruned };
}

/** A page with a way to sign out belongs to an application, where any word may be the value that is wanted. */
function looksPublished(root: Element, { published }: Metadata, { signOutLink, signInLink }: PageSignals): boolean {
  if (signOutLink || root.prose === 0) return false;
  if (published || root.prose > LONG_TEXT) return true;
  if (root.prose < SHORT_TEXT) return false;
  return signInLink || findAll(root, ({ name, prose }) => name === 'article' && prose > root.prose / 2).length > 0;
}
