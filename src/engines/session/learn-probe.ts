import type { GetProbe, PageSigns, SessionState, StoredCookie } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { Dropped } from '../../core/net/http.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { COOKIES, changesOf, withCookies } from '../../core/session/changes.ts';
import type { Engines } from '../engines.ts';
import type { Fetched } from '../fetch/fetch-page.ts';
import { asDropped, mayBeFilter } from '../fetch/filters.ts';
import { LooseJar } from '../fetch/jar.ts';
import { differsInWording, isSame, repeats, saysMore, tellsApart } from '../walls/compare.ts';
import { isOpen } from '../walls/judge.ts';
import { isActionLink } from '../writes/links.ts';
import { trafficOf } from './traffic.ts';
import { jarOf, visit } from './visit.ts';

/** How many good pages are tried as a probe. Without any, most of a news site's pages may be the same for everyone. */
const MOST_TRIES = { withBrowserProbe: 3, withNone: 30 };
/** How often a stranger comes back to a page that is not quite the same each time. */
const RETURNS = 3;

interface Sought {
  probe: GetProbe | undefined;
  /** Each page as the session saw it. */
  seen: Fetched[];
  /** No GET got through to the site, where a browser may. */
  isFiltered?: boolean;
}

/**
 * Looks for a page that a plain GET shows differently with the session, or with `trial`, and without it.
 *
 * @param hints Pages that are thought to need a sign-in. The site's own URL goes first, as it is likely to last.
 */
export function learnProbe(
  engines: Engines,
  lease: Lease,
  hints: (string | undefined)[],
  trial?: LooseJar,
): Promise<Sought> {
  const { url, signInUrl } = lease.site;
  return probeAmong(engines, lease, [url, ...hints, new URL('/', url).href, signInUrl], trial);
}

/** The same among these pages alone. */
export async function probeAmong(
  engines: Engines,
  lease: Lease,
  addresses: (string | null | undefined)[],
  trial?: LooseJar,
): Promise<Sought> {
  const seen: Fetched[] = [];
  const jar = trial ?? jarOf(engines, lease, lease.session.current?.generation);
  let byWording: GetProbe | undefined;
  for (const url of readable(lease, addresses)) {
    if (engines.templates.of(lease.site).filters.stopsGets(url)) break;
    const signedIn = await visit(engines, lease, url, trial).catch(asDropped);
    if (signedIn instanceof Dropped) {
      if (lease.site.engine === 'basic') throw signedIn;
      break;
    }
    seen.push(signedIn);
    if (!isOpen(signedIn.signs)) {
      // Nobody asked for this page, so a wall there must not cost the session its cookies.
      const { before, after } = signedIn.cookies;
      await jar.update((state) => withRemovedBack(state, before, after));
      continue;
    }
    const probe = await compareWithStranger(engines, lease, url, signedIn.signs);
    if (probe && tellsApart(probe.signedIn, probe.signedOut)) return { probe, seen };
    byWording ??= probe;
  }
  return { probe: byWording, seen, isFiltered: seen.every(({ signs }) => mayBeFilter(signs, null)) };
}

/** Improves on a missing or browser-only probe with a page that has just been read. It costs one anonymous GET. */
export async function learnFromRead(
  engines: Engines,
  lease: Lease,
  generation: string | undefined,
  url: URL,
  signs: PageSigns,
): Promise<void> {
  const { triedAsProbe } = trafficOf(lease);
  const known = lease.session.current?.probe;
  if (known?.by === 'get' || !isOpen(signs) || isActionLink(url)) return;
  if (triedAsProbe.has(signs.place) || triedAsProbe.size >= MOST_TRIES[known ? 'withBrowserProbe' : 'withNone']) return;
  triedAsProbe.add(signs.place);
  const probe = await compareWithStranger(engines, lease, url, signs).catch(() => undefined);
  if (probe) await lease.session.saveProbe(generation, probe);
}

/** The page as a probe, if a stranger gets another than this one. */
export async function compareWithStranger(
  engines: Engines,
  lease: Lease,
  url: URL,
  signedIn: PageSigns,
): Promise<GetProbe | undefined> {
  const first = await visit(engines, lease, url, null);
  const signedOut = first.signs;
  const probe = { by: 'get' as const, url: url.href, signedIn, signedOut };
  if (tellsApart(signedIn, signedOut)) return probe;
  const judgesLogin = lease.login && (lease.entered || lease.site.status !== 'active');
  if (!(judgesLogin ? saysMore : differsInWording)(signedIn, signedOut)) return undefined;
  // Only the wording differs. That counts if a stranger who comes back gets much the same, unlike on a page of random
  // picks or one that counts visits.
  const { userAgent } = lease.session.current?.state ?? {};
  const jar = new LooseJar({ cookies: first.cookies.after, origins: [], ...(userAgent && { userAgent }) });
  for (let round = 0; round < RETURNS; round++) {
    const { signs } = await visit(engines, { ...lease, login: null }, url, jar);
    if (!repeats(signs, signedOut, signedIn)) return undefined;
    if (isSame(signs, signedOut)) break;
  }
  return probe;
}

/** The addresses that the gateway may open by itself, each once. */
export function readable({ site }: Lease, addresses: (string | null | undefined)[]): URL[] {
  return [...new Set(addresses)]
    .flatMap((address) => URL.parse(address ?? '') ?? [])
    .filter((url) => url.protocol.startsWith('http') && insideBoundary(site.domains, url) && !isActionLink(url));
}

export function withRemovedBack(state: SessionState, before: StoredCookie[], after: StoredCookie[]): SessionState {
  return withCookies(state, { set: changesOf(COOKIES, before, after).removed, removed: [] });
}
