import type { PageSigns, Probe, SessionState, StoredCookie } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { COOKIES, changesOf, withCookies } from '../../core/session/changes.ts';
import { cookieKey } from '../../core/session/cookie.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import type { Engines } from '../engines.ts';
import type { Fetched } from '../fetch/fetch-page.ts';
import { LooseJar } from '../fetch/jar.ts';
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
import { isActionLink } from '../writes/links.ts';
import { SitePage } from './site-page.ts';
import { trafficOf } from './traffic.ts';
import { jarOf, visit } from './visit.ts';

interface Tried {
  verdict?: Verdict | undefined;
  dataRefused?: boolean;
}

/** A visit whose page suggests that the session has ended. */
export interface Doubt {
  by: Probe['by'];
  asked: URL;
  signs: PageSigns;
  /** Where the visit ended, or was stopped. */
  url: URL;
  generation: string | undefined;
  /** The cookies before a visit that only read. After steps there is no going back: they may have signed out. */
  before: StoredCookie[] | undefined;
}

/** A site on which this many good pages all look the same signed out has no page to learn from. */
const MOST_PROBE_TRIES = 3;

/** Decides what a suspicious page means (promise 5). */
export async function settleDoubt(engines: Engines, lease: Lease, doubt: Doubt): Promise<Verdict> {
  const { signs } = doubt;
  const probe = lease.session.current?.probe;
  const asked = probe && (await askProbe(engines, lease, probe, doubt));
  const verdict = asked ?? (await seekProbe(engines, lease, doubt.asked.href)).verdict;
  const wentToSignIn = signs.blocked && lease.site.signInOrigins.includes(doubt.url.origin);
  return verdict ?? (isWall(signs) || wentToSignIn ? 'signed_out' : 'signed_in');
}

/** Tries a session that no page has cast doubt on. Gives nothing if no known page tells it from having none. */
export async function trySession(
  engines: Engines,
  lease: Lease,
  { probe, generation, state }: StoredSession,
): Promise<Verdict | undefined> {
  const asked = probe ? (await runProbe(engines, lease, probe)).verdict : undefined;
  if (asked && asked !== 'signed_in' && asked !== 'signed_out')
    await undoRemovals(engines, lease, generation, state.cookies);
  if (asked) return asked;
  const { verdict, seen } = await seekProbe(engines, lease);
  return verdict ?? (seen.some(({ signs }) => turnedAway(signs)) ? 'signed_out' : undefined);
}

/**
 * Visits the probe page. There is no verdict if that page is gone.
 *
 * @param trial A state to try in place of the session. It is left as the visit leaves it.
 */
export async function runProbe(engines: Engines, lease: Lease, probe: Probe, trial?: LooseJar): Promise<Tried> {
  const url = new URL(probe.url);
  if (probe.by === 'browser') {
    const opening = trial
      ? SitePage.apart(engines, lease, 'gateway', trial.state)
      : SitePage.open(engines, lease, 'gateway');
    const look = async (page: SitePage): Promise<Tried> => {
      await page.goto(url);
      const verdict = judgeDrawnPage(probe, await page.signs(url));
      if (trial) trial.state = await page.state();
      else await page.capture();
      return { verdict, dataRefused: page.dataRefused };
    };
    return SitePage.during(opening, (page) => page.inTurn(() => look(page)));
  }
  const { signs } = await visit(engines, lease, url, trial);
  if (isGone(probe, signs)) return {};
  const isAsStrangersSeeIt = async (): Promise<boolean> =>
    signs.status < 400 && looksSame(signs, (await visit(engines, lease, url, null)).signs);
  return { verdict: judgeProbe(probe, signs) ?? ((await isAsStrangersSeeIt()) ? 'signed_out' : 'signed_in') };
}

/**
 * Looks for a page that a plain GET shows differently with the session, or with `trial`, and without it.
 *
 * @param hints Pages that are thought to need a sign-in. The site's own URL goes first, as it is likely to last.
 * @returns The probe if there is one, and each page as the session saw it.
 */
export async function learnProbe(
  engines: Engines,
  lease: Lease,
  hints: (string | undefined)[],
  trial?: LooseJar,
): Promise<{ probe: Probe | undefined; seen: Fetched[] }> {
  const seen: Fetched[] = [];
  const jar = trial ?? jarOf(engines, lease, lease.session.current?.generation);
  let byWording: Probe | undefined;
  for (const url of candidates(lease, hints)) {
    const signedIn = await visit(engines, lease, url, trial);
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
  return { probe: byWording, seen };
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
  if (lease.session.current?.probe?.by === 'get' || !isOpen(signs) || isActionLink(url)) return;
  if (triedAsProbe.has(signs.place) || triedAsProbe.size >= MOST_PROBE_TRIES) return;
  triedAsProbe.add(signs.place);
  const probe = await compareWithStranger(engines, lease, url, signs).catch(() => undefined);
  if (probe) await lease.session.saveProbe(generation, probe);
}

async function askProbe(engines: Engines, lease: Lease, probe: Probe, doubt: Doubt): Promise<Verdict | undefined> {
  const { signs, before, generation } = doubt;
  const told = probe.url === doubt.asked.href && !signs.blocked ? judgeAsProbe(probe, doubt) : undefined;
  const verdict = told ?? (await runProbe(engines, lease, probe)).verdict;
  const now = lease.session.current?.state;
  if (!verdict || verdict === 'signed_in' || !before || !now || isActionLink(doubt.asked)) return verdict;
  if (verdict !== 'signed_out') return undoRemovals(engines, lease, generation, before).then(() => verdict);
  const { set, removed } = changesOf(COOKIES, before, now.cookies);
  const hadValues = new Map(before.map((cookie) => [cookieKey(cookie), cookie.value]));
  const lostSome =
    removed.length > 0 || set.some((cookie) => (hadValues.get(cookieKey(cookie)) ?? cookie.value) !== cookie.value);
  if (told || !lostSome || probe.by !== 'get' || lease.login?.basic) return verdict;
  // The suspicious reply may have cleared a cookie that is still good. The session is lost otherwise, so it is tried.
  const trial = new LooseJar({ ...now, cookies: before });
  const earlier = (await runProbe(engines, lease, probe, trial)).verdict;
  const regained = changesOf(COOKIES, now.cookies, earlier === 'signed_in' ? trial.state.cookies : before);
  if (earlier !== 'signed_out') await jarOf(engines, lease, generation).update((state) => withCookies(state, regained));
  return earlier;
}

/** An outage or a bot check ends no session, whatever its page does to the cookies. */
function undoRemovals(
  engines: Engines,
  lease: Lease,
  generation: string | undefined,
  before: StoredCookie[],
): Promise<void> {
  return jarOf(engines, lease, generation).update((state) => withRemovedBack(state, before, state.cookies));
}

/** When the suspicious page is the probe page itself, a second visit may have nothing to add. */
function judgeAsProbe(probe: Probe, { by, signs }: Doubt): Verdict | undefined {
  if (probe.by === 'browser') return by === 'browser' ? judgeDrawnPage(probe, signs) : undefined;
  return by === 'get' && !isGone(probe, signs) ? judgeProbe(probe, signs) : undefined;
}

/** Finding a probe proves that the session works. */
async function seekProbe(engines: Engines, lease: Lease, hint?: string): Promise<Tried & { seen: Fetched[] }> {
  const generation = lease.session.current?.generation;
  const { probe, seen } = await learnProbe(engines, lease, [hint]);
  if (probe) await lease.session.saveProbe(generation, probe);
  return { verdict: probe && 'signed_in', seen };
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

function withRemovedBack(state: SessionState, before: StoredCookie[], after: StoredCookie[]): SessionState {
  return withCookies(state, { set: changesOf(COOKIES, before, after).removed, removed: [] });
}
