import { KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Fetched } from '../fetch/fetch-page.ts';
import type { Reading } from '../readable/document.ts';
import { pageProblem } from '../session/problems.ts';

export interface PageRead {
  /** Where the redirects ended, masked. */
  url: string;
  reading: Reading;
  notes: string[];
}

/** Throws unless a GET brought a page that can be given to the caller. */
export function ensureContent(lease: Lease, { signs, reading }: Fetched): void {
  const problem = signs.blocked && reading instanceof KeyporterError ? reading : pageProblem(lease, signs);
  if (problem) throw problem;
}

export function pageOf(lease: Lease, fetched: Fetched): PageRead {
  ensureContent(lease, fetched);
  const { url, reading } = fetched;
  if (reading instanceof KeyporterError) throw reading;
  return { url: lease.redactor.url(url.href), reading, notes: [] };
}

export function isEmpty(reading: Reading): boolean {
  return reading.kind === 'text' && reading.blocks.length === 0;
}
