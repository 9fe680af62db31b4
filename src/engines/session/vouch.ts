import type { GetProbe, PageSigns, Probe } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { changeSite, unlessChanged, withStatus } from '../../core/sites/change.ts';
import { updateLogin } from '../../core/sites/logins.ts';
import type { Engines } from '../engines.ts';
import { mayBeFilter } from '../fetch/filters.ts';
import { hasMuteWall, obstacleIn } from '../walls/compare.ts';
import { suspicionOf } from '../walls/judge.ts';
import { isActionLink } from '../writes/links.ts';
import { judgeAsProbe, runProbe } from './probe.ts';
import { trafficOf } from './traffic.ts';
import { visit } from './visit.ts';

/** A page that has just been seen with the site's session. */
export interface SeenPage {
  by: Probe['by'];
  url: URL;
  signs: PageSigns;
  /** It was loaded, and not reached by steps. */
  isLoad: boolean;
  /** The session under which it was loaded. */
  generation: string | undefined;
}

/**
 * Whether a page is known to be the signed-in version, at the least cost that gives evidence of it. If not, the doubt
 * has to be settled. A page is not trusted for merely showing no wall: a teaser or an empty list shows none.
 */
export async function isVouchedFor(engines: Engines, lease: Lease, page: SeenPage): Promise<boolean> {
  const { by, url, signs, isLoad } = page;
  const seenAt = performance.now();
  const probe = lease.session.current?.probe ?? null;
  const suspicion = suspicionOf(signs, probe);
  if (suspicion === 'none' || suspicion === 'strong') return suspicion === 'none';
  if (lease.site.status === 'expired') return false;
  // A Basic login goes with every request, so it cannot have ended unnoticed.
  if (suspicion === 'unproven' && lease.login?.basic) return true;
  if (probe?.by !== 'get') {
    // A probe would take a browser. Where the site's wall is plain to see and no way out is missing, none is needed.
    const wouldShow =
      !probe || by === 'get' || !(hasMuteWall(probe) || (probe.signedIn?.signOutLink && !signs.signOutLink));
    return (suspicion === 'unproven' && wouldShow) || trafficOf(lease).isHarmless(url, signs, isLoad);
  }
  if (!isLoad) return trafficOf(lease).isHarmless(url, signs, isLoad);
  if (probe.url === url.href && by === 'get') return judgeAsProbe(lease, probe, page) === 'signed_in';
  if (suspicion === 'unproven' && (await isGuarded(engines, lease, page))) return true;
  return (await wasAliveAfter(engines, lease, probe, seenAt)) && lease.session.current?.generation === page.generation;
}

/** A page has come with a session that works. A site that was waiting to be tried again is in order then. */
export async function noteWorking({ db }: Engines, lease: Lease): Promise<void> {
  const { site, login } = lease;
  trafficOf(lease).noteSessionLasted();
  if (site.status !== 'expired') return;
  lease.site = { ...site, status: 'active' };
  await changeSite(db, site, async (tx) => {
    // This is the session of a first sign-in, which no page could confirm until now.
    if (login && !login.proven && site.problemCode === 'sign_in_unverified')
      await updateLogin(tx, login, { openAttempts: 0, proven: 1 });
    return withStatus('active');
  }).catch(unlessChanged);
}

/** Whether strangers are turned away from this address. The site is asked when it is read for the second time. */
async function isGuarded(engines: Engines, lease: Lease, { url, signs }: SeenPage): Promise<boolean> {
  const { guarded } = trafficOf(lease);
  const known = guarded.get(url.href);
  if (known === undefined) guarded.set(url.href, 'unasked');
  if (known !== 'unasked' || isActionLink(url)) return known === true;
  guarded.set(url.href, false);
  // A filter turns a GET away whoever sends it.
  if (engines.templates.of(lease.site).filters.stopsGets(url)) return false;
  const stranger = await visit(engines, lease, url, null).catch(() => undefined);
  if (!stranger || obstacleIn(stranger.signs) || mayBeFilter(stranger.signs, lease.session.current?.probe))
    return false;
  const isTurnedAway = stranger.signs.status >= 400 || stranger.signs.place !== signs.place;
  guarded.set(url.href, isTurnedAway);
  return isTurnedAway;
}

/** An ended session does not come back, so one visit to the probe speaks for every page that was loaded before it. */
function wasAliveAfter(engines: Engines, lease: Lease, probe: GetProbe, seenAt: number): Promise<boolean> {
  const traffic = trafficOf(lease);
  return traffic.inTurn(async () => {
    const begunAt = performance.now();
    if (traffic.aliveAt < seenAt && (await runProbe(engines, lease, probe)).verdict === 'signed_in')
      traffic.aliveAt = begunAt;
    return traffic.aliveAt >= seenAt;
  });
}
