import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { BrowserProbe, PageSigns, Probe, StoredCookie } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { Dropped } from '../../core/net/http.ts';
import { COOKIES, changesOf, withCookies } from '../../core/session/changes.ts';
import { cookieKey } from '../../core/session/cookie.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import type { Engines } from '../engines.ts';
import type { Fetched } from '../fetch/fetch-page.ts';
import { asDropped, mayBeFilter } from '../fetch/filters.ts';
import { LooseJar } from '../fetch/jar.ts';
import {
  isGone,
  isNewNotice,
  isSameForStranger,
  judgeDrawnPage,
  judgeProbe,
  obstacleIn,
  tellsApart,
  type Verdict,
} from '../walls/compare.ts';
import { isOpen, isWall, turnedAway } from '../walls/judge.ts';
import { isActionLink } from '../writes/links.ts';
import { drawnSigns, measuredSigns } from './drawn-signs.ts';
import { compareWithStranger, learnProbe, withRemovedBack } from './learn-probe.ts';
import { wentToSignIn } from './problems.ts';
import { SitePage } from './site-page.ts';
import { trafficOf } from './traffic.ts';
import { jarOf, visit } from './visit.ts';

interface Tried {
  verdict?: Verdict | undefined;
  /** What the browser showed. */
  drawn?: PageSigns;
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

/** Decides what a suspicious page means (promise 5). */
export async function settleDoubt(engines: Engines, lease: Lease, doubt: Doubt): Promise<Verdict> {
  const { signs } = doubt;
  const probe = lease.session.current?.probe;
  const asked = probe && (await askProbe(engines, lease, probe, doubt));
  if (
    asked === 'signed_out' &&
    probe?.url === doubt.asked.href &&
    mayAskAgain(probe, signs) &&
    (await seekProbe(engines, lease)).verdict === 'signed_in'
  )
    return 'signed_in';
  // One page that fails is no reason to refuse another that shows the difference itself.
  const mayShowIt = asked === 'unavailable' && doubt.by === 'get' && isOpen(signs) && !isActionLink(doubt.asked);
  if (mayShowIt && (await compareWithStranger(engines, lease, doubt.asked, signs))) return 'signed_in';
  const verdict = asked ?? (await seekProbe(engines, lease, doubt.asked.href)).verdict;
  const hasEnded = isWall(signs) || signs.teaser || wentToSignIn(lease, signs) || lease.site.status === 'expired';
  return verdict ?? (hasEnded ? 'signed_out' : 'signed_in');
}

/** Tries a session that no page has cast doubt on. Gives nothing if no known page tells it from having none. */
export async function trySession(
  engines: Engines,
  lease: Lease,
  { probe, generation, state }: StoredSession,
): Promise<Verdict | undefined> {
  if (probe && !(await stillTellsApart(engines, lease, probe))) await lease.session.saveProbe(generation, null);
  const asked = probe && lease.session.current?.probe ? (await runProbe(engines, lease, probe)).verdict : undefined;
  if (asked && asked !== 'signed_in' && asked !== 'signed_out')
    await undoRemovals(engines, lease, generation, state.cookies);
  if (asked) return asked;
  const { verdict, seen } = await seekProbe(engines, lease);
  if (verdict || seen.some(({ signs }) => turnedAway(signs))) return verdict ?? 'signed_out';
  return seen.every(({ signs }) => obstacleIn(signs)) ? seen[0] && obstacleIn(seen[0].signs) : undefined;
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
      const signs = await (trial ? measuredSigns : drawnSigns)(page, url);
      const verdict = judgeDrawn(lease, probe, signs);
      if (trial) trial.state = await page.state();
      else await page.capture();
      return { verdict, drawn: signs };
    };
    return SitePage.during(opening, (page) => page.inTurn(() => look(page)));
  }
  const { filters } = engines.templates.of(lease.site);
  const inBrowser = (): Promise<Tried> => runProbe(engines, lease, { ...probe, by: 'browser' }, trial);
  if (filters.stopsGets(url)) return inBrowser();
  const fetched = await visit(engines, lease, url, trial).catch(asDropped);
  if (lease.site.engine !== 'basic' && (fetched instanceof Dropped || mayBeFilter(fetched.signs, probe))) {
    const tried = await inBrowser().catch(asRefusal);
    if (!(tried instanceof KeyporterError) && tried.drawn && tried.drawn.status < 400) {
      filters.note(url);
      return tried;
    }
  }
  if (fetched instanceof Dropped) throw fetched;
  const { signs } = fetched;
  if (isGone(probe, signs)) return {};
  const known = judgeProbe(probe, signs);
  const isStandIn = isNewNotice(probe, signs);
  if (known && !isStandIn) return { verdict: known };
  const stranger = (await visit(engines, lease, url, null)).signs;
  if (!isSameForStranger(probe, signs, stranger)) return { verdict: known ?? obstacleIn(stranger) ?? 'signed_in' };
  if (isStandIn) return { verdict: judgeNotice(lease) };
  return { verdict: signs.status < 400 ? 'signed_out' : 'signed_in' };
}

function judgeDrawn(lease: Lease, probe: BrowserProbe, signs: PageSigns): Verdict {
  const verdict = judgeDrawnPage(probe, signs);
  return verdict === 'signed_in' && probe.signedIn?.signOutLink && isNewNotice(probe, signs)
    ? judgeNotice(lease)
    : verdict;
}

/** A notice that everyone gets is an outage. If it lasts it may be a new kind of wall, which a sign-in can find out. */
function judgeNotice(lease: Lease): Verdict {
  return lease.login && trafficOf(lease).hasNoticeLasted() ? 'signed_out' : 'unavailable';
}

/** An article that has been opened to everyone would vouch for any session. */
async function stillTellsApart(engines: Engines, lease: Lease, probe: Probe): Promise<boolean> {
  if (probe.by !== 'get' || tellsApart(probe.signedIn, probe.signedOut)) return true;
  const stranger = await visit(engines, lease, new URL(probe.url), null).catch(asDropped);
  return stranger instanceof Dropped || judgeProbe(probe, stranger.signs) !== 'signed_in';
}

async function askProbe(engines: Engines, lease: Lease, probe: Probe, doubt: Doubt): Promise<Verdict | undefined> {
  const { signs, before, generation } = doubt;
  const told = probe.url === doubt.asked.href && !signs.blocked ? judgeAsProbe(lease, probe, doubt) : undefined;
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
export function judgeAsProbe(
  lease: Lease,
  probe: Probe,
  { by, signs }: Pick<Doubt, 'by' | 'signs'>,
): Verdict | undefined {
  if (mayAskAgain(probe, signs)) return undefined;
  if (probe.by === 'browser') return by === 'browser' ? judgeDrawn(lease, probe, signs) : undefined;
  return by === 'get' && !isGone(probe, signs) && !isNewNotice(probe, signs) ? judgeProbe(probe, signs) : undefined;
}

/** A form that strangers do not get may be meant for those who are signed in, so it takes another look to tell. */
function mayAskAgain({ signedOut }: Probe, { confirmation }: PageSigns): boolean {
  return confirmation !== undefined && confirmation !== signedOut?.confirmation;
}

/** Finding a probe proves that the session works. */
async function seekProbe(engines: Engines, lease: Lease, hint?: string): Promise<Tried & { seen: Fetched[] }> {
  const generation = lease.session.current?.generation;
  const { probe, seen, isFiltered } = await learnProbe(engines, lease, [hint]);
  if (isFiltered && seen.length === 0) {
    // The browser tells a filter from an outage. A page without a wall is still no evidence of a session.
    const { verdict } = await runProbe(engines, lease, { by: 'browser', url: lease.site.url });
    return { verdict: verdict === 'signed_in' ? undefined : verdict, seen };
  }
  if (probe) await lease.session.saveProbe(generation, probe);
  // A proxy whose application is restarting has none of its pages.
  const known = lease.session.current?.probe;
  const isAllGone = known?.by === 'get' && seen.length > 1 && seen.every(({ signs }) => isGone(known, signs));
  return { verdict: probe ? 'signed_in' : isAllGone ? 'unavailable' : undefined, seen };
}
