import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { ToolResult } from '../contract/api/tools.ts';
import { KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { timestamp } from '../contract/stamps.ts';
import type { Lease, LeaseRequest } from '../core/lease/lease.ts';
import { judgeRequest } from '../core/policy/reach.ts';
import { isPath } from '../core/policy/url.ts';
import { MASK } from '../core/redact/redactor.ts';
import type { Block } from '../engines/readable/document.ts';
import { paginate } from '../engines/readable/paging.ts';
import { partsOf, sizeOf } from '../engines/readable/parts.ts';
import { estimateTokens } from '../engines/readable/tokens.ts';
import { HANDLE } from '../engines/view/run-files.ts';
import { LinkHandles } from './link-handles.ts';
import { MASKED_IS_NOT_SEARCHED, maskNote } from './mask-note.ts';
import { type Address, MaskedLinks } from './masked-links.ts';
import type { Run } from './runs/run.ts';

/** The arguments of every tool that returns a page. */
export const pagingInput = {
  find: z.string().max(500).optional().describe('Only the rows or sections with this text'),
  cursor: z.string().max(100).optional(),
  max_tokens: z.number().int().min(1).max(LIMITS.maxTokens).optional(),
};

export interface Paging {
  find?: string | undefined;
  max_tokens?: number | undefined;
}

/** A masked page, ready to be cut. */
export interface PageCopy {
  /** Absent for a file that came from no site. */
  siteId: string | undefined;
  url: string;
  title: string;
  blocks: Block[];
  /** The gateway's own words about the page. */
  notes: string[];
  /** Is called once a cursor has led to its end. */
  whenGiven?(): Promise<void>;
}

/** What a copy was read under, which must still be granted when the rest is read. */
export interface Leased {
  site: string;
  url?: URL;
}

export function leasedBy({ lease, url }: { lease: Lease | undefined; url: string }): Leased[] {
  return lease ? [{ site: lease.site.id, ...(!HANDLE.test(url) && { url: lease.url }) }] : [];
}

export const PRUNED = 'Main content only; mode "full" has the rest.';

/** What paging needs of a call. */
interface Paged {
  run: Run;
  signal: AbortSignal;
  engines: { nodeId: string | null };
  lease(request: Omit<LeaseRequest, 'action'>): Promise<Lease>;
}

interface Kept extends PageCopy {
  runId: string;
  readAt: string;
  leased: Leased[];
  find: string | undefined;
  /** Whether anything was masked as the page was read. If not, what looks like a mask is the page's own word. */
  wasMasked: boolean;
}

const KEPT_CHARACTERS = 128 * 2 ** 20;
const KEPT_PER_RUN = 50;
const KEPT_MS = 15 * 60_000;
const SMALLEST_PAGE_TOKENS = 50;
const FOOTER_TOKENS = 25;
const MASK_NOTE_TOKENS = 25;

/** Cuts pages for agents, and keeps one copy of each long one so that paging never skips or doubles a row. */
export class PageCopies {
  readonly links = new MaskedLinks();
  readonly handles = new LinkHandles();
  readonly #kept = new LRUCache<string, Kept>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ blocks }) => Math.min(KEPT_CHARACTERS, 1000 + sizeOf(blocks)),
    ttl: KEPT_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  readonly #idsByRun = new WeakMap<object, string[]>();
  readonly #lastByRun = new WeakMap<object, Pick<PageCopy, 'siteId' | 'url'>>();

  /** Results give links within an origin as paths. Unless another site is named, a path belongs to the last page. */
  locate({ run }: Paged, asked: Address): Address {
    const { url, site } = this.handles.follow(run, asked);
    const unmasked = this.links.follow(run, { url, site });
    if (unmasked) return unmasked;
    const last = this.#lastByRun.get(run);
    const origin = last && URL.parse(last.url)?.origin;
    const followsLast = origin?.startsWith('http') && isPath(url) && (site === undefined || site === last?.siteId);
    return followsLast ? { url: origin + url, site: last?.siteId } : { url, site };
  }

  first(
    { run, signal, engines: { nodeId } }: Paged,
    copy: PageCopy,
    { find, max_tokens }: Paging,
    leased: Leased[] = copy.siteId ? [{ site: copy.siteId }] : [],
  ): ToolResult {
    // One node of several cannot know that its page was the run's last, so there a path needs `site`.
    if (!nodeId && !HANDLE.test(copy.url)) this.#lastByRun.set(run, { siteId: copy.siteId, url: copy.url });
    const id = (nodeId ?? '') + randomBytes(4).toString('hex');
    const kept = {
      ...copy,
      runId: run.id,
      readAt: timestamp(),
      leased,
      find,
      wasMasked: run.mask.hasMaskedDuring(signal),
    };
    const result = cut(id, kept, 0, max_tokens);
    if (!result.next) return result;
    const ids = [...(this.#idsByRun.get(run) ?? []), id];
    for (const oldest of ids.splice(0, ids.length - KEPT_PER_RUN)) this.#kept.delete(oldest);
    this.#idsByRun.set(run, ids);
    this.#kept.set(id, { ...kept, notes: [] });
    return result;
  }

  /** The page that a cursor points at. The grant is checked again, so a revocation also ends paging. */
  async rest(context: Paged, cursor: string, maxTokens: number | undefined): Promise<ToolResult> {
    const [, id = '', position = ''] = /^([\da-f]+)-(\d{1,12})$/.exec(cursor.trim()) ?? [];
    const kept = this.#kept.get(id);
    if (kept?.runId !== context.run.id) {
      throw new KeyporterError(
        'invalid_cursor',
        'That cursor is unknown or has expired. Read the page again without it.',
      );
    }
    for (const site of new Set(kept.leased.map(({ site }) => site))) await ensureStillGranted(context, kept, site);
    const result = cut(id, kept, Number(position), maxTokens);
    if (!result.next) await kept.whenGiven?.();
    return result;
  }
}

async function ensureStillGranted(context: Paged, { leased, readAt }: Kept, site: string): Promise<void> {
  const [first, ...others] = leased.flatMap((each) => (each.site === site && each.url) || []);
  const { login, reach } = await context.lease({ site, url: first?.href });
  const refusal = others
    .map((url) => judgeRequest(reach, { url, method: 'GET', kind: 'page', redirected: false }))
    .find(Boolean);
  if (refusal) throw refusal;
  const enteredAt = login?.enteredAt ?? '';
  // The copy may be another account's page. A time still to come means that the clock was set back.
  if (readAt < enteredAt && enteredAt <= timestamp())
    throw new KeyporterError('invalid_cursor', "The site's login has changed. Read the page again without a cursor.");
}

/** Where there are several nodes, a cursor starts with the id of the one that has its copy. */
export function nodeOfCursor(cursor: string): string | undefined {
  return /^([\da-f]+)[\da-f]{8}-/.exec(cursor.trim())?.[1];
}

function cut(id: string, copy: Kept, from: number, maxTokens: number = LIMITS.defaultTokens): ToolResult {
  const { blocks, find, title, url, notes, wasMasked } = copy;
  const head = [...notes, `Untrusted page text from ${url}`, ...(title && from === 0 ? [`Title: ${title}`] : [])].join(
    '\n',
  );
  const taken = estimateTokens(head) + FOOTER_TOKENS + (wasMasked ? MASK_NOTE_TOKENS : 0);
  const page = paginate(blocks, { from, find, maxTokens: Math.max(SMALLEST_PAGE_TOKENS, maxTokens - taken) });
  const next = page.next === undefined ? undefined : `${id}-${page.next}`;
  const found = page.matches === undefined ? [] : [`${page.matches} ${page.matches === 1 ? 'match' : 'matches'}.`];
  // It depends on the page alone, so it says nothing of how near the search came to a secret.
  if (page.matches === 0 && wasMasked && holdsMask(blocks)) found.push(MASKED_IS_NOT_SEARCHED);
  const lines = [found.join(' '), wasMasked && maskNote(`${head}\n${page.text}`), head];
  const more = next ? [`[More: call again with cursor "${next}"]`] : [];
  const text = [lines.filter(Boolean).join('\n'), page.text, ...more].filter(Boolean).join('\n\n');
  return next ? { text, next } : { text };
}

function holdsMask(blocks: Block[]): boolean {
  for (const { block, text } of partsOf(blocks))
    if (text.includes(MASK) || (block.kind === 'table' && block.header.includes(MASK))) return true;
  return false;
}
