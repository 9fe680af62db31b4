import type { Lease } from '../../core/lease/lease.ts';
import type { OpenSession } from '../../core/session/open-session.ts';
import type { Engines } from '../engines.ts';
import type { Fetched } from '../fetch/fetch-page.ts';
import type { ReadMode } from '../readable/document.ts';
import { SitePage } from '../session/site-page.ts';
import { isWall } from '../walls/judge.ts';
import { arrive } from './arrive.ts';
import { type DataSource, findSource, learnSources, sourceNotes } from './data-sources.ts';
import { dataOf, type Found } from './page-read.ts';
import { type GetOptions, readByGet } from './read-by-get.ts';
import { hasExpired, isCredentialHeader } from './request-tokens.ts';

/** 419, 440 and 498 are what some servers answer to a token that has lapsed. */
const TURNED_AWAY = new Set([401, 403, 419, 440, 498]);

/** In bytes, with its counts and links. */
const LONGEST_EMPTY = 1000;

const drawing = new WeakMap<OpenSession, Map<string, Promise<unknown>>>();

/**
 * A GET of a page's data, with the headers that the page sent. If they are not known or no longer work, the page is drawn
 * again: it renews its token, or has the session renewed.
 *
 * @returns Nothing if the page no longer asks for this.
 */
export async function readData(
  engines: Engines,
  lease: Lease,
  known: DataSource,
  mode: ReadMode,
): Promise<Found | undefined> {
  const get = ({ sent }: DataSource, isForBrowser: GetOptions['isForBrowser']): Promise<Fetched> =>
    readByGet(engines, lease, {
      mode,
      asPage: { origin: lease.url.origin, headers: sent?.headers ?? {} },
      isForBrowser,
    });
  const isCurrent = ({ sent }: DataSource): boolean =>
    sent !== undefined && sent.generation === lease.session.current?.generation;
  const hasToken = Object.keys(known.sent?.headers ?? {}).some(isCredentialHeader);
  const mayHaveLapsed = ({ signs, reply }: Fetched): boolean =>
    TURNED_AWAY.has(signs.status) ||
    isWall(signs) ||
    signs.blocked ||
    signs.challenge ||
    (hasToken && isEmptyList(reply.body));
  const found = (fetched: Fetched, source: DataSource): Found => ({
    ...dataOf(lease, fetched),
    notes: sourceNotes(lease, source),
  });

  if (isCurrent(known) && !hasExpired(known.sent?.headers ?? {})) {
    const fetched = await get(known, mayHaveLapsed);
    // A session that was renewed meanwhile has met the old one's token.
    if (!mayHaveLapsed(fetched) && isCurrent(known)) return found(fetched, known);
  }
  const latest = await findSource(engines, lease);
  if (latest?.sent === known.sent) await drawOnce(engines, lease, known.page);
  const fresh = await findSource(engines, lease);
  return fresh && isCurrent(fresh) ? found(await get(fresh, undefined), fresh) : undefined;
}

/** Some servers take a lapsed token for a stranger's, who has no records. */
function isEmptyList(body: Uint8Array): boolean {
  const text = body.length <= LONGEST_EMPTY ? new TextDecoder().decode(body) : '';
  return /^\s*(?:\{\s*\}|null)\s*$/.test(text) || (/\[\s*\]/.test(text) && !/\[\s*[^\s\]]/.test(text));
}

/** One drawing serves all who wait for it. */
function drawOnce(engines: Engines, lease: Lease, address: string): Promise<unknown> {
  const underWay = drawing.get(lease.session) ?? new Map<string, Promise<unknown>>();
  drawing.set(lease.session, underWay);
  const url = new URL(address);
  const draw = async (page: SitePage): Promise<unknown> => {
    await arrive(engines, page, url, () => page.capture());
    return learnSources(page);
  };
  const drawn =
    underWay.get(address) ??
    SitePage.during(SitePage.open(engines, { ...lease, url }, 'read'), draw).finally(() => underWay.delete(address));
  underWay.set(address, drawn);
  return drawn;
}
