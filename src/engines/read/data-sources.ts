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
import { isCredentialHeader, tokensIn } from './request-tokens.ts';

/** How a page asked for one kind of data. */
export interface DataSource {
  /** The page, which gets a new token when it is drawn. */
  page: string;
  /** Absent until this node has seen the page ask. */
  sent?: { url: string; headers: Record<string, string>; generation: string | undefined };
  /** Other pages ask for it with headers that may choose other data, such as another organisation's. */
  hasRivals?: boolean;
}

const MOST = { kept: 200, ways: 20, named: 3, searchedCharacters: 200_000, addressLength: 300 };
/** They belong to the browser or to one request, or choose a part of the answer. */
const NOT_REPEATED = /^(?:cookie|host|origin|referer|user-agent|range|sec-|if-|content-|accept-encoding|connection)/;
/** They are new in each request, and choose nothing. */
const TRACING = /trace|baggage|request-?id|correlation|timestamp/;
/** Their words are on the page too, and are no data. */
const TRANSLATIONS = /\b(?:i18n|l10n|lang(?:uage)?s?|locales?|translations?)\b/i;
/** Libraries end an address with the time, to get past caches. */
const CACHE_BUSTER = /[?&](?:_=)?\d{13}$/;

/** By kind, each way in which pages ask for it, the latest first. */
const bySession = new WeakMap<OpenSession, LRUCache<string, DataSource[]>>();

function sourcesOf({ session }: Lease): LRUCache<string, DataSource[]> {
  const sources = bySession.get(session) ?? new LRUCache<string, DataSource[]>({ max: MOST.kept });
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
  const ways = (sourcesOf(lease).get(kind) ?? (page ? [{ page }] : [])).filter((way) => isGranted(lease, way.page));
  const source = ways.find(({ sent }) => sent?.url === lease.url.href) ?? ways[0];
  return source && { ...source, hasRivals: ways.length > 1 };
}

/** Learns how the page that has just loaded asks for its data. From then on, the tokens in those requests are masked. */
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
    for (const token of tokensIn(new URL(url), headers)) lease.redactor.add(new Secret(token), 'token');
    const kind = kindOf(new URL(url));
    const source = { page: tab.url, sent: { url: url.replace(CACHE_BUSTER, ''), headers, generation } };
    const others = sourcesOf(lease)
      .get(kind)
      ?.filter((way) => way.page !== source.page && choiceOf(way) !== choiceOf(source));
    sourcesOf(lease).set(kind, [source, ...(others ?? [])].slice(0, MOST.ways));
  }
  return requests;
}

function choiceOf({ sent }: DataSource): string {
  const choosing = Object.entries(sent?.headers ?? {}).filter(
    ([name]) => !isCredentialHeader(name) && !TRACING.test(name),
  );
  return choosing.sort().join('\n');
}

/** What the agent has to know of data that was asked for in this way. */
export function sourceNotes({ redactor, url }: Lease, { page, sent, hasRivals }: DataSource): string[] {
  const { accept = '*/*', 'x-requested-with': script } = sent?.headers ?? {};
  const mayBePage = (script || !accept.startsWith('*/*')) && !/api|rest|json|ajax|\bv\d/i.test(url.host + url.pathname);
  return [
    ...(hasRivals
      ? [
          `This was asked for as ${redactor.url(page)} asks. Other pages may get other data here: read the one that you mean first.`,
        ]
      : []),
    ...(mayBePage ? ['This is what a script gets here. If the address is also a page, browser_open shows that.'] : []),
  ];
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
