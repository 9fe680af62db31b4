import type { ImportReport } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { lacksRecords, type PageSigns, type Probe, type SessionState } from '../../contract/session.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { SessionContent } from '../../core/session/open-session.ts';
import { storeSession } from '../../core/sites/connect.ts';
import { ownPart } from '../../core/sites/reach.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, templateIn } from '../fetch/fetch-page.ts';
import { LooseJar } from '../fetch/jar.ts';
import { differsInWording, tellsApart, type Verdict } from '../walls/compare.ts';
import { isOpen, isWall, turnedAway } from '../walls/judge.ts';
import { drawnForStranger } from './drawn-signs.ts';
import { learnProbe } from './learn-probe.ts';
import { runProbe } from './probe.ts';
import { ensureNoObstacle } from './problems.ts';
import { trafficOf } from './traffic.ts';

export type Adoption = Pick<ImportReport, 'kept' | 'dropped' | 'verified' | 'partial'>;

/**
 * Makes a session that a person brought the site's own: keeps what lies inside the boundary, replays it from here, and
 * stores it unless the site turns it down. Until then the stored session is not touched.
 *
 * @param testUrl A page that only a signed-in visitor sees, if the person knows one.
 */
export async function adoptSession(
  engines: Engines,
  member: Member,
  site: SiteRecord,
  brought: SessionState,
  testUrl?: string,
): Promise<Adoption> {
  const { state, dropped } = ownPart(site, brought);
  const kept = { cookies: state.cookies.length, origins: state.origins.length };
  if (kept.cookies + kept.origins === 0) {
    throw new KeyporterError(
      'invalid_import',
      `Nothing here belongs to ${site.domains.join(', ')}: ${dropped.cookies} cookies and the storage of ` +
        `${dropped.origins} origins lie outside. Export the session from that site, or approve its other domains.`,
    );
  }
  const request = { action: 'site.import', site: site.id, url: testUrl, reconnecting: true };
  // A Basic login would open every page, whatever the session is worth.
  const lease = { ...(await engines.lease(callerOf(member), request)), login: null };
  lease.redactor.addSession(state);
  try {
    const content = await tryOut(engines, lease, state, testUrl && lease.url.pathname);
    await storeSession(engines, site, await lease.session.newRow(content, member.id), 'person');
    trafficOf(lease).triedAsProbe.clear();
    const verified = content.probe !== null;
    const action = verified ? 'site.store-session' : 'site.store-untested-session';
    await audit(engines.db, lease.caller, { action, site });
    return {
      kept,
      dropped,
      verified,
      partial: lacksRecords(state) || lacksRecords(content.state),
    };
  } catch (refusal) {
    if (refusal instanceof KeyporterError)
      await audit(engines.db, lease.caller, { action: 'site.import', site, refusal });
    throw refusal;
  }
}

/** @param privatePath A page that is said to need the sign-in, so a form there is evidence too. */
async function tryOut(
  engines: Engines,
  lease: Lease,
  brought: SessionState,
  privatePath: string | undefined,
): Promise<SessionContent> {
  const known = lease.session.current?.probe;
  const trial = new LooseJar(brought);
  const { probe, seen, isFiltered } = await learnProbe(engines, lease, [lease.url.href, known?.url], trial);
  const { state } = trial;
  if (probe) return { state, probe };
  const drawn =
    isFiltered ||
    known?.by === 'browser' ||
    state.origins.length > 0 ||
    seen.some((page) => templateIn(page)?.hasScripts);
  const inBrowser: Probe = known?.by === 'browser' ? known : { by: 'browser', url: known?.url ?? lease.url.href };
  const decisive = drawn && lease.site.engine !== 'basic' ? inBrowser : known;
  if (decisive) {
    const tried = await runProbe(engines, lease, decisive, trial);
    ensureSignedIn(lease, tried.verdict ?? judgeWithoutProbe(seen, privatePath));
    const learnt = tried.drawn ? await drawnProbe(engines, lease, decisive.url, tried.drawn) : decisive;
    return { state: trial.state, probe: tried.verdict ? learnt : null };
  }
  ensureSignedIn(lease, judgeWithoutProbe(seen, privatePath));
  return { state, probe: null };
}

/** The page as a probe, if the browser draws another for a stranger. */
async function drawnProbe(engines: Engines, lease: Lease, url: string, signedIn: PageSigns): Promise<Probe | null> {
  const signedOut = await drawnForStranger(engines, lease, new URL(url));
  const differs = tellsApart(signedIn, signedOut) || differsInWording(signedIn, signedOut);
  if (!differs && signedIn.loginForm && signedOut.loginForm) ensureSignedIn(lease, 'signed_out');
  return differs ? { by: 'browser', url, getsAllData: !signedIn.dataRefused, signedIn, signedOut } : null;
}

/** A session that no page speaks against gets the benefit of the doubt. */
function judgeWithoutProbe(seen: Fetched[], privatePath: string | undefined): Verdict {
  const pages = seen.map(({ signs }) => signs);
  if (pages.every(({ status }) => status >= 500)) return 'unavailable';
  if (pages.some(({ challenge }) => challenge) && !pages.some(isOpen)) return 'challenged';
  const isRefused = seen.some(({ url, signs }) => turnedAway(signs) || (url.pathname === privatePath && isWall(signs)));
  return isRefused || pages.every((signs) => isWall(signs) || signs.blocked) ? 'signed_out' : 'signed_in';
}

function ensureSignedIn({ site }: Lease, verdict: Verdict): void {
  ensureNoObstacle(site, verdict);
  if (verdict === 'signed_in') return;
  throw new KeyporterError(
    'session_rejected',
    `${site.name} does not accept this session from the gateway, so nothing was changed. It may have ended: sign in ` +
      "and export it again. If the site ties sessions to one device, sign in through the console's live view.",
  );
}
