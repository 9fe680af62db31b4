import { setMaxListeners } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { isPath } from '../../core/policy/url.ts';
import type { Block, NextPage, ReadMode } from '../../engines/readable/document.ts';
import { sizeOf } from '../../engines/readable/parts.ts';
import { untilAborted } from '../../engines/until-aborted.ts';
import type { Address } from '../masked-links.ts';
import { recordFailure } from '../record-failure.ts';
import { failureOf, type ToolContext } from '../tool.ts';
import { readAddress } from './read-address.ts';

export interface SeriesPage {
  url: string;
  title: string;
  blocks: Block[];
  notes: string[];
  pruned: boolean;
  /** It is an image, or a file of a type that is not read. */
  isOpaque?: boolean;
  isPartial?: boolean | undefined;
  next: NextPage | undefined;
  lease: Lease | undefined;
}

/** The pages from one address on, as far as they were read. */
export interface Series {
  /** As the agent wrote it. */
  asked: string;
  pages: SeriesPage[];
  /** Why the page after the last of these was not read, although it was wanted. */
  failure?: { url: string; error: KeyporterError };
}

export interface Wanted {
  urls: string[];
  site?: string | undefined;
  mode?: ReadMode | undefined;
  /** How many pages from each address. */
  follow: number;
}

/** As a browser does, so that a site feels no more than one. */
const AT_ONCE = { fromOneHost: 6, inAll: 18 };
/** Leaves time to answer with the pages that have come. */
const READING_MS = LIMITS.toolCallMs - 20_000;

/** Reads addresses side by side, and each one's further pages in turn. What fails for one is no failure of the others. */
export function readSeries(context: ToolContext, { urls, site, mode, follow }: Wanted): Promise<Series[]> {
  const inAll = pLimit(AT_ONCE.inAll);
  const byHost = new Map<string, LimitFunction>();
  const timeUp = new AbortController();
  // Each page that is being read listens to both.
  setMaxListeners(0, timeUp.signal, context.signal);
  const timer = setTimeout(() => timeUp.abort(outOf('time')), READING_MS);
  const left = { pages: LIMITS.pagesPerCall as number, characters: LIMITS.charactersPerCall as number };

  function read(address: Address): Promise<SeriesPage> {
    const host = URL.parse(address.url)?.host ?? '';
    const inTurn = byHost.get(host) ?? pLimit(AT_ONCE.fromOneHost);
    byHost.set(host, inTurn);
    const take = async (): Promise<SeriesPage> => {
      timeUp.signal.throwIfAborted();
      if (left.pages-- <= 0 || left.characters <= 0) throw outOf('room');
      const page = await untilAborted(timeUp.signal, () => readOne(context, address, mode));
      left.characters -= sizeOf(page.blocks);
      return page;
    };
    return inTurn(() => inAll(take));
  }

  async function readFrom(asked: string): Promise<Series> {
    const pages: SeriesPage[] = [];
    const visited = new Set<string>();
    for (let address: Address | undefined = { url: asked, site }; address && pages.length < follow; ) {
      const page: SeriesPage | KeyporterError = await read(address).catch(asRefusal);
      if (page instanceof KeyporterError) return { asked, pages, failure: { url: address.url, error: page } };
      const last = pages.at(-1);
      // Many sites answer a number past the end with their last page, or lead back to the first.
      if (last && (visited.has(page.url) || isSameList(last, page)))
        return { asked, pages: pages.with(-1, { ...last, next: 'unclear' }) };
      visited.add(address.url).add(page.url);
      const next = addressAfter(page);
      address = next && !visited.has(next.url) ? next : undefined;
      pages.push(next && !address ? { ...page, next: undefined } : page);
    }
    return { asked, pages };
  }

  return Promise.all(urls.map(readFrom)).finally(() => clearTimeout(timer));
}

/** A page's link stays on the site that it was found on, and so within the same grant. */
export function addressAfter({ next, url, lease }: SeriesPage): Address | undefined {
  if (typeof next !== 'object') return undefined;
  const origin = isPath(next.target) ? (URL.parse(url)?.origin ?? '') : '';
  return { url: origin + next.target, site: lease?.site.id };
}

async function readOne(context: ToolContext, address: Address, mode: ReadMode | undefined): Promise<SeriesPage> {
  const leases: Lease[] = [];
  const lease: ToolContext['lease'] = async (request) => {
    leases.push(await context.lease(request));
    return leases.at(-1) as Lease;
  };
  try {
    const { reading, ...page } = await readAddress({ ...context, lease }, address, mode);
    if (reading?.kind === 'text')
      return { ...page, title: reading.title, blocks: reading.blocks, pruned: reading.pruned, next: reading.next };
    const notes = reading ? [...page.notes, 'It is an image, which shows only when it is fetched alone.'] : page.notes;
    return { ...page, notes, title: '', blocks: [], pruned: false, isOpaque: true, next: undefined };
  } catch (error) {
    if (!(error instanceof KeyporterError)) throw error;
    await recordFailure(context.engines.db, context.run, 'authenticated_fetch', leases, error);
    throw failureOf(error, leases.at(-1)?.site.id);
  }
}

/** Whether the tables of two pages, or else all of them, have the same rows. */
function isSameList(one: SeriesPage, other: SeriesPage): boolean {
  const [first, second] = [one, other].map(({ blocks }) => {
    const rows = blocks.flatMap((block) => (block.kind === 'table' ? block.rows : []));
    return JSON.stringify(sizeOf(blocks) < rows.join('').length * 2 ? rows : blocks);
  });
  return first === second;
}

function outOf(what: 'time' | 'room'): KeyporterError {
  const code = what === 'time' ? 'site_timeout' : 'response_too_large';
  return new KeyporterError(code, `This call ran out of ${what}. Read the page in another.`);
}
