import { KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Fetched } from '../fetch/fetch-page.ts';
import { fileIn } from '../fetch/sent-file.ts';
import type { Reading } from '../readable/document.ts';
import { nextPageAt } from '../readable/formats/link.ts';
import { blockedProblem, pageProblem } from '../session/problems.ts';
import type { RunFile } from '../view/run-files.ts';

export interface PageRead {
  /** Where the redirects ended, masked. */
  url: string;
  reading: Reading;
  notes: string[];
  /** The site has failed to give data that the page asked for. */
  isPartial?: boolean | undefined;
}

/** What an address holds. If that is a file, it comes with its bytes, unmasked, also where they cannot be read. */
export interface Found extends Omit<PageRead, 'reading'> {
  reading: Reading | KeyporterError;
  file?: RunFile;
}

/** Throws unless a GET brought a page that can be given to the caller. */
export function ensureContent(lease: Lease, { signs, reading }: Fetched): void {
  const problem =
    signs.blocked && reading instanceof KeyporterError
      ? blockedProblem(lease, signs, reading)
      : pageProblem(lease, signs);
  if (problem) throw problem;
}

export function pageOf(lease: Lease, fetched: Fetched): PageRead {
  ensureContent(lease, fetched);
  const { url, reading } = fetched;
  if (reading instanceof KeyporterError) throw reading;
  return { url: lease.redactor.url(url.href), reading: withLinkedNext(lease, fetched, reading), notes: [] };
}

/** What a GET brought, if that is a file and no web page. */
export function fileOf(lease: Lease, fetched: Fetched): Found | undefined {
  const { url, reply, reading, signs } = fetched;
  const file = signs.blocked ? undefined : fileIn(url, reply, lease.redactor);
  if (!file) return undefined;
  ensureContent(lease, fetched);
  const linked = reading instanceof KeyporterError ? reading : withLinkedNext(lease, fetched, reading);
  return { url: lease.redactor.url(url.href), reading: linked, notes: [], file };
}

/** The JSON that fills a page is read anew each time, so it is not kept as a file. */
export function dataOf(lease: Lease, fetched: Fetched): Found {
  const { file, ...read }: Found = fileOf(lease, fetched) ?? pageOf(lease, fetched);
  const { 'content-type': type, 'content-disposition': disposition } = fetched.reply.headers;
  return /json/i.test(`${type}`) && !disposition ? read : { ...read, file };
}

/** Many APIs name their next page only in a `Link` header. */
function withLinkedNext({ redactor }: Lease, { url, reply }: Fetched, reading: Reading): Reading {
  const href = /<([^<>]*)>[^<]*?;\s*rel="?(?:[\w ]+ )?next\b/i.exec(`${reply.headers.link ?? ''}`)?.[1];
  const next = nextPageAt(href, { url: url.href, bytes: reply.body, redactor });
  return next && reading.kind === 'text' ? { ...reading, next } : reading;
}

export function isEmpty(reading: Found['reading']): boolean {
  return 'kind' in reading && reading.kind === 'text' && reading.blocks.length === 0;
}
