import type { PageSigns, Probe, SessionState } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { isActionLink } from '../../core/policy/action-link.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import { ownPart, wholeSite } from '../../core/sites/reach.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, fetchPage } from '../fetch/fetch-page.ts';
import {
  type GetProbe,
  isGone,
  isOpen,
  isWall,
  judgeDrawnPage,
  judgeProbe,
  looksSame,
  tellsApart,
  turnedAway,
  type Verdict,
} from '../walls/judge.ts';
import { SitePage } from './site-page.ts';
import { trafficOf } from './traffic.ts';

/** A session as it stood after being tried, since every request may rotate its cookies. */
interface Tried {
  state: SessionState;
  verdict?: Verdict;
  dataRefused?: boolean;
  /** The pages that were visited in search of a probe. */
  seen?: Fetched[];
}

/** A visit whose page suggests that the session has ended. */
export interface Doubt {
  by: Probe['by'];
  asked: URL;
  signs: PageSigns;
  /** Where the visit ended, or was stopped. */
  url: URL;
  given: StoredSession;
  mine: SessionState;
}

/** A site on which this many good pages all look the same signed out has no page to learn from. */
const MOST_PROBE_TRIES = 3;

/** Decides what a suspicious page means (promise 5). The visit's state is written back only if it is signed in. */
export async function settleDoubt(engines: Engines, lease: Lease, doubt: Doubt): Promise<Verdict> {
  const { given, mine, signs } = doubt;
  const probe = lease.session.current?.probe ?? given.probe;
  const asked = probe && (await askProbe(engines, lease, probe, doubt));
  const { verdict, state } = asked?.verdict ? asked : await seekProbe(engines, lease, given, mine, doubt.asked.href);
  const wentToSignIn = signs.blocked && lease.site.signInOrigins.includes(doubt.url.origin);
  const settled = verdict ?? (isWall(signs) || wentToSignIn ? 'signed_out' : 'signed_in');
  if (settled === 'signed_in' && (verdict || state === mine)) await lease.session.writeBack(given, state);
  return settled;
}

/** Tries a session that no page has cast doubt on. Gives nothing if no known page tells it from having none. */
export async function trySession(engines: Engines, lease: Lease, session: StoredSession): Promise<Verdict | undefined> {
  const asked = session.probe && (await runProbe(engines, lease, session.probe, session.state));
  const {
    verdict,
    state,
    seen = [],
  } = asked?.verdict ? asked : await seekProbe(engines, lease, session, session.state);
  if (verdict === 'signed_in') await lease.session.writeBack(session, state);
  return verdict ?? (seen.some(({ signs }) => turnedAway(signs)) ? 'signed_out' : undefined);
}

/** Visits the probe page with a session. There is no verdict if that page is gone. */
export async function runProbe(engines: Engines, lease: Lease, probe: Probe, state: SessionState): Promise<Tried> {
  const url = new URL(probe.url);
  if (probe.by === 'browser') {
    return SitePage.during(SitePage.open(engines, lease, 'probe', state), async (page) => {
      await page.goto(url);
      const verdict = judgeDrawnPage(probe, await page.signs(url));
      return { verdict, state: await page.capture(), dataRefused: page.dataRefused };
    });
  }
  const fetched = await visit(engines, lease, url, state);
  if (isGone(probe, fetched.signs)) return { state: fetched.state };
  const isAsStrangersSeeIt = async (): Promise<boolean> =>
    fetched.signs.status < 400 && looksSame(fetched.signs, (await visit(engines, lease, url, null)).signs);
  const verdict = judgeProbe(probe, fetched.signs) ?? ((await isAsStrangersSeeIt()) ? 'signed_out' : 'signed_in');
  return { verdict, state: fetched.state };
}

/**
 * Looks for a page that a plain GET shows differently with the session and without it.
 *
 * @param hints Pages that are thought to need a sign-in. The site's own URL goes first, as it is likely to last.
 * @returns The probe if there is one, and each page as the session saw it.
 */
export async function learnProbe(
  engines: Engines,
  lease: Lease,
  session: SessionState,
  hints: (string | undefined)[],
): Promise<Tried & { probe: Probe | undefined; seen: Fetched[] }> {
  const seen: Fetched[] = [];
  let state = session;
  let byWording: Probe | undefined;
  for (const url of candidates(lease, hints)) {
    const signedIn = await visit(engines, lease, url, state);
    seen.push(signedIn);
    if (!isOpen(signedIn.signs)) continue;
    state = signedIn.state;
    const probe = await compareWithStranger(engines, lease, url, signedIn.signs);
    if (probe && tellsApart(probe.signedIn, probe.signedOut)) return { probe, state, seen };
    byWording ??= probe;
  }
  return { probe: byWording, state, seen };
}

/** Improves on a missing or browser-only probe with a page that has just been read. It costs one anonymous GET. */
export async function learnFromRead(
  engines: Engines,
  lease: Lease,
  given: StoredSession,
  url: URL,
  signs: PageSigns,
): Promise<void> {
  const { triedAsProbe } = trafficOf(lease);
  if (lease.session.current?.probe?.by === 'get' || !isOpen(signs) || isActionLink(url)) return;
  if (triedAsProbe.has(signs.place) || triedAsProbe.size >= MOST_PROBE_TRIES) return;
  triedAsProbe.add(signs.place);
  const probe = await compareWithStranger(engines, lease, url, signs).catch(() => undefined);
  if (probe) await lease.session.saveProbe(given, probe);
}

async function askProbe(engines: Engines, lease: Lease, probe: Probe, doubt: Doubt): Promise<Tried> {
  const { signs, mine, given } = doubt;
  const verdict = probe.url === doubt.asked.href && !signs.blocked ? judgeAsProbe(probe, doubt) : undefined;
  if (verdict) return { verdict, state: mine };
  const tried = await runProbe(engines, lease, probe, mine);
  // The suspicious reply may have rotated a cookie, or cleared one that is still good. Either state may be the live one.
  const mayDiffer = tried.verdict === 'signed_out' && mine !== given.state && !lease.login?.basic;
  return mayDiffer ? runProbe(engines, lease, probe, given.state) : tried;
}

/** When the suspicious page is the probe page itself, a second visit may have nothing to add. */
function judgeAsProbe(probe: Probe, { by, signs }: Doubt): Verdict | undefined {
  if (probe.by === 'browser') return by === 'browser' ? judgeDrawnPage(probe, signs) : undefined;
  return by === 'get' && !isGone(probe, signs) ? judgeProbe(probe, signs) : undefined;
}

/** Finding a probe proves that the session works. */
async function seekProbe(
  engines: Engines,
  lease: Lease,
  given: StoredSession,
  mine: SessionState,
  hint?: string,
): Promise<Tried> {
  const { probe, state, seen } = await learnProbe(engines, lease, mine, [hint]);
  if (!probe) return { state, seen };
  await lease.session.saveProbe(given, probe);
  return { verdict: 'signed_in', state };
}

async function compareWithStranger(
  engines: Engines,
  lease: Lease,
  url: URL,
  signedIn: PageSigns,
): Promise<GetProbe | undefined> {
  const signedOut = (await visit(engines, lease, url, null)).signs;
  const probe = { by: 'get' as const, url: url.href, signedIn, signedOut };
  if (tellsApart(signedIn, signedOut)) return probe;
  if (!isOpen(signedOut) || looksSame(signedIn, signedOut)) return undefined;
  // Only the wording differs. That counts if strangers always get the same, unlike on a page with a clock.
  return looksSame(signedOut, (await visit(engines, lease, url, null)).signs) ? probe : undefined;
}

function candidates({ site }: Lease, hints: (string | undefined)[]): URL[] {
  const addresses = [site.url, ...hints, new URL('/', site.url).href, site.signInUrl];
  return [...new Set(addresses)]
    .flatMap((address) => (address ? [new URL(address)] : []))
    .filter((url) => insideBoundary(site.domains, url) && !isActionLink(url));
}

async function visit(engines: Engines, lease: Lease, url: URL, state: SessionState | null): Promise<Fetched> {
  const fetched = await fetchPage(engines, lease, url, { state, reach: wholeSite(lease.site), mode: 'full' });
  return { ...fetched, state: ownPart(lease.site, fetched.state).state };
}
