import type { SessionState } from '../../contract/session.ts';
import type { Access } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { isActionLink } from '../../core/policy/action-link.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { HeldSession } from '../../core/session/open-session.ts';
import { ownPart, wholeSite } from '../../core/sites/reach.ts';
import { type Fetched, fetchPage } from '../fetch/fetch-page.ts';
import {
  type GetProbe,
  isGone,
  isOpen,
  isWall,
  judgeDrawnPage,
  judgeProbe,
  type Look,
  looksSame,
  type Probe,
  tellsApart,
  turnedAway,
  type Verdict,
} from '../walls/judge.ts';
import { SitePage } from './site-page.ts';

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
  look: Look;
  /** Where the visit ended, or was stopped. */
  url: URL;
  given: HeldSession;
  mine: SessionState;
}

/** A site on which this many good pages all look the same signed out has no page to learn from. */
const MOST_PROBE_TRIES = 3;

/** Decides what a suspicious page means (promise 5). The visit's state is written back only if it is signed in. */
export async function settleDoubt(access: Access, lease: Lease, doubt: Doubt): Promise<Verdict> {
  const { given, mine, look } = doubt;
  const probe = lease.slot.current?.probe ?? given.probe;
  const asked = probe && (await askProbe(access, lease, probe, doubt));
  const { verdict, state } = asked?.verdict ? asked : await seekProbe(access, lease, given, mine, doubt.asked.href);
  const wentToSignIn = look.blocked && lease.site.signInOrigins.includes(doubt.url.origin);
  const settled = verdict ?? (isWall(look) || wentToSignIn ? 'signed_out' : 'signed_in');
  if (settled === 'signed_in' && (verdict || state === mine)) await lease.slot.writeBack(given, state);
  return settled;
}

/** Tries a session that no page has cast doubt on. Gives nothing if no known page tells it from having none. */
export async function trySession(access: Access, lease: Lease, session: HeldSession): Promise<Verdict | undefined> {
  const asked = session.probe && (await runProbe(access, lease, session.probe, session.state));
  const { verdict, state, seen = [] } = asked?.verdict ? asked : await seekProbe(access, lease, session, session.state);
  if (verdict === 'signed_in') await lease.slot.writeBack(session, state);
  return verdict ?? (seen.some(({ look }) => turnedAway(look)) ? 'signed_out' : undefined);
}

/** Visits the probe page with a session. There is no verdict if that page is gone. */
export async function runProbe(access: Access, lease: Lease, probe: Probe, state: SessionState): Promise<Tried> {
  const url = new URL(probe.url);
  if (probe.by === 'browser') {
    return SitePage.during(SitePage.open(access, lease, { state, reach: wholeSite(lease.site) }), async (page) => {
      await page.goto(url);
      const verdict = judgeDrawnPage(probe, await page.look(url));
      return { verdict, state: await page.capture(), dataRefused: page.dataRefused };
    });
  }
  const fetched = await visit(access, lease, url, state);
  if (isGone(probe, fetched.look)) return { state: fetched.state };
  const isAsStrangersSeeIt = async (): Promise<boolean> =>
    fetched.look.status < 400 && looksSame(fetched.look, (await visit(access, lease, url, null)).look);
  const verdict = judgeProbe(probe, fetched.look) ?? ((await isAsStrangersSeeIt()) ? 'signed_out' : 'signed_in');
  return { verdict, state: fetched.state };
}

/**
 * Looks for a page that a plain GET shows differently with the session and without it.
 *
 * @param hints Pages that are thought to need a sign-in. The site's own URL goes first, as it is likely to last.
 * @returns The probe if there is one, and each page as the session saw it.
 */
export async function learnProbe(
  access: Access,
  lease: Lease,
  session: SessionState,
  hints: (string | undefined)[],
): Promise<Tried & { probe: Probe | undefined; seen: Fetched[] }> {
  const seen: Fetched[] = [];
  let state = session;
  let byWording: Probe | undefined;
  for (const url of candidates(lease, hints)) {
    const signedIn = await visit(access, lease, url, state);
    seen.push(signedIn);
    if (!isOpen(signedIn.look)) continue;
    state = signedIn.state;
    const probe = await compareWithStranger(access, lease, url, signedIn.look);
    if (probe && tellsApart(probe.signedIn, probe.signedOut)) return { probe, state, seen };
    byWording ??= probe;
  }
  return { probe: byWording, state, seen };
}

/** Improves on a missing or browser-only probe with a page that has just been read. It costs one anonymous GET. */
export async function learnFromRead(
  access: Access,
  lease: Lease,
  given: HeldSession,
  url: URL,
  look: Look,
): Promise<void> {
  const { triedAsProbe } = lease.slot.traffic;
  if (lease.slot.current?.probe?.by === 'get' || !isOpen(look) || isActionLink(url)) return;
  if (triedAsProbe.has(look.place) || triedAsProbe.size >= MOST_PROBE_TRIES) return;
  triedAsProbe.add(look.place);
  const probe = await compareWithStranger(access, lease, url, look).catch(() => undefined);
  if (probe) await lease.slot.saveProbe(given, probe);
}

async function askProbe(access: Access, lease: Lease, probe: Probe, doubt: Doubt): Promise<Tried> {
  const { look, mine, given } = doubt;
  const verdict = probe.url === doubt.asked.href && !look.blocked ? judgeAsProbe(probe, doubt) : undefined;
  if (verdict) return { verdict, state: mine };
  const tried = await runProbe(access, lease, probe, mine);
  // The suspicious reply may have rotated a cookie, or cleared one that is still good. Either state may be the live one.
  const mayDiffer = tried.verdict === 'signed_out' && mine !== given.state && !lease.login?.basic;
  return mayDiffer ? runProbe(access, lease, probe, given.state) : tried;
}

/** When the suspicious page is the probe page itself, a second visit may have nothing to add. */
function judgeAsProbe(probe: Probe, { by, look }: Doubt): Verdict | undefined {
  if (probe.by === 'browser') return by === 'browser' ? judgeDrawnPage(probe, look) : undefined;
  return by === 'get' && !isGone(probe, look) ? judgeProbe(probe, look) : undefined;
}

/** Finding a probe proves that the session works. */
async function seekProbe(
  access: Access,
  lease: Lease,
  given: HeldSession,
  mine: SessionState,
  hint?: string,
): Promise<Tried> {
  const { probe, state, seen } = await learnProbe(access, lease, mine, [hint]);
  if (!probe) return { state, seen };
  await lease.slot.saveProbe(given, probe);
  return { verdict: 'signed_in', state };
}

async function compareWithStranger(
  access: Access,
  lease: Lease,
  url: URL,
  signedIn: Look,
): Promise<GetProbe | undefined> {
  const signedOut = (await visit(access, lease, url, null)).look;
  const probe = { by: 'get' as const, url: url.href, signedIn, signedOut };
  if (tellsApart(signedIn, signedOut)) return probe;
  if (!isOpen(signedOut) || looksSame(signedIn, signedOut)) return undefined;
  // Only the wording differs. That counts if strangers always get the same, unlike on a page with a clock.
  return looksSame(signedOut, (await visit(access, lease, url, null)).look) ? probe : undefined;
}

function candidates({ site }: Lease, hints: (string | undefined)[]): URL[] {
  const addresses = [site.url, ...hints, new URL('/', site.url).href, site.signInUrl];
  return [...new Set(addresses)]
    .flatMap((address) => (address ? [new URL(address)] : []))
    .filter((url) => insideBoundary(site.domains, url) && !isActionLink(url));
}

async function visit(access: Access, lease: Lease, url: URL, state: SessionState | null): Promise<Fetched> {
  const fetched = await fetchPage(access, lease, url, { state, reach: wholeSite(lease.site), mode: 'full' });
  return { ...fetched, state: ownPart(lease.site, fetched.state).state };
}
