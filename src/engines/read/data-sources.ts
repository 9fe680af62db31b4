import { LRUCache } from 'lru-cache';
import { Secret } from '../../contract/secret.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { judgeRequest } from '../../core/policy/reach.ts';
import type { OpenSession } from '../../core/session/open-session.ts';
import type { DataRequest } from '../chromium/data-read.ts';
import type { Engines } from '../engines.ts';
import type { Block } from '../readable/document.ts';
import { partsOf } from '../readable/parts.ts';
import type { SitePage } from '../session/site-page.ts';
import { effectOfLink } from '../writes/page-traffic.ts';

/** How a page asked for one kind of data. */
export interface DataSource {
  /** The page, which gets a new token when it is drawn. */
  page: string;
  /** Absent until this node has seen the page ask. */
  sent?: { headers: Record<string, string>; generation: string | undefined };
}

const MOST = { kept: 200, named: 3, searchedCharacters: 200_000, addressLength: 300 };
/** They belong to the browser or to one request, or choose a part of the answer. */
const NOT_REPEATED = /^(?:cookie|host|origin|referer|user-agent|range|sec-|if-|content-|accept-encoding|connection)/;
const CREDENTIAL = /auth|token|[cx]srf|nonce|key|secret|session|signature/;
const SHORTEST_CREDENTIAL = 8;
/** Their words are on the page too, and are no data. */
const TRANSLATIONS = /\b(?:i18n|l10n|lang(?:uage)?s?|locales?|translations?)\b/i;
/** Libraries end an address with the time, to get past caches. */
const CACHE_BUSTER = /[?&](?:_=)?\d{13}$/;

const bySession = new WeakMap<OpenSession, LRUCache<string, DataSource>>();

function sourcesOf({ session }: Lease): LRUCache<string, DataSource> {
  const sources = bySession.get(session) ?? new LRUCache<string, DataSource>({ max: MOST.kept });
  bySession.set(session, sources);
  return sources;
}

/** The same for addresses that differ in an id, or in query values that name no deed. */
function kindOf(url: URL): string {
  return `${url.origin} ${effectOfLink(url).kind}`;
}

function isGranted({ reach }: Lease, address: string): boolean {
  return !judgeRequest(reach, { url: new URL(address), method: 'GET', kind: 'page', redirected: false });
}

/** How the lease's URL was asked for, if a granted page gets its data from such an address. */
export async function findSource({ dataPages }: Engines, lease: Lease): Promise<DataSource | undefined> {
  const stored = lease.signedIn ? await dataPages.of(lease.site) : undefined;
  if (!stored?.size && !bySession.has(lease.session)) return undefined;
  const kind = kindOf(lease.url);
  const page = stored?.get(kind);
  const source = sourcesOf(lease).get(kind) ?? (page ? { page } : undefined);
  return source && isGranted(lease, source.page) ? source : undefined;
}

/** Learns how the page that has just loaded asks for its data. From then on, the tokens in its headers are masked. */
export async function learnSources(page: SitePage): Promise<DataRequest[]> {
  const { lease, generation } = page;
  const { tab } = page.browser;
  const isData = (url: URL): boolean =>
    insideBoundary(lease.site.domains, url) &&
    !TRANSLATIONS.test(url.pathname) &&
    effectOfLink(url).is === 'read' &&
    kindOf(url) !== kindOf(new URL(tab.url));
  const requests = await tab.dataRequests(isData).catch(() => []);
  for (const { url, headers: all } of requests) {
    const named = Object.entries(all).map(([name, value]) => [name.toLowerCase(), value] as const);
    const headers = Object.fromEntries(named.filter(([name]) => !NOT_REPEATED.test(name)));
    for (const [name, value] of Object.entries(headers)) {
      const token = value.replace(/^\w+ /, '');
      if (CREDENTIAL.test(name) && token.length >= SHORTEST_CREDENTIAL) lease.redactor.add(new Secret(token), 'token');
    }
    sourcesOf(lease).set(kindOf(new URL(url)), { page: tab.url, sent: { headers, generation } });
  }
  return requests;
}

/** Names the requests whose values the page shows, and keeps them for after a restart. */
export async function nameSources(
  { dataPages }: Engines,
  { lease, browser }: SitePage,
  requests: DataRequest[],
  blocks: Block[],
): Promise<string[]> {
  const usable = requests.filter(({ url }) => url.length <= MOST.addressLength && isGranted(lease, url));
  const named = filling(usable, blocks).map(({ url }) => url);
  if (named.length === 0) return [];
  if (lease.signedIn)
    await dataPages.keep(
      lease.site,
      named.map((url) => kindOf(new URL(url))),
      browser.tab.url,
    );
  const addresses = named.map((url) => lease.redactor.url(url.replace(CACHE_BUSTER, ''))).join(' , ');
  return [`It loaded data from ${addresses} . A fetch of that is far faster, and takes other query values.`];
}

/** The request that explains most of the page, then the one that explains most of the rest, and so on. */
function filling(requests: DataRequest[], blocks: Block[]): DataRequest[] {
  if (requests.length === 0) return [];
  let text = '';
  for (const part of partsOf(blocks)) {
    text += `${part.text.replaceAll('\\', '')}\n`;
    if (text.length > MOST.searchedCharacters) break;
  }
  let left = requests.map((request) => ({ request, shown: request.sample.filter((value) => text.includes(value)) }));
  const chosen: DataRequest[] = [];
  while (chosen.length < MOST.named) {
    const [best, ...rest] = left.toSorted((a, b) => b.shown.length - a.shown.length);
    // One value, such as the user's name, is in many answers.
    if (!best || best.shown.length <= Math.min(chosen.length, 1)) break;
    chosen.push(best.request);
    left = rest
      .filter(({ request }) => kindOf(new URL(request.url)) !== kindOf(new URL(best.request.url)))
      .map(({ request, shown }) => ({ request, shown: shown.filter((value) => !best.shown.includes(value)) }));
  }
  return chosen;
}
