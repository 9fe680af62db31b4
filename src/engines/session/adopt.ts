import type { ImportReport } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { SessionState } from '../../contract/session.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import { type Lease, leaseSite } from '../../core/lease/lease.ts';
import { putSession, type SessionContent } from '../../core/session/open-session.ts';
import { ownPart } from '../../core/sites/reach.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { startEpoch } from '../../core/sites/status.ts';
import { type Fetched, isScriptDrawn } from '../fetch/fetch-page.ts';
import { isOpen, isWall, type Probe, turnedAway, type Verdict } from '../walls/judge.ts';
import { learnProbe, runProbe } from './probe.ts';
import { ensureNoObstacle } from './problems.ts';

export type Adoption = Pick<ImportReport, 'kept' | 'dropped' | 'verified'>;

/**
 * Makes a session that a person brought the site's own: keeps what lies inside the boundary, replays it from here, and
 * stores it unless the site turns it down. Until then the stored session is not touched.
 *
 * @param testUrl A page that only a signed-in visitor sees, if the person knows one.
 */
export async function adoptSession(
  access: Access,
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
  const lease = { ...(await leaseSite(access, callerOf(member), request)), login: null };
  lease.redactor.addSession(state);
  const content = await tryOut(access, lease, state, testUrl && lease.url.pathname).catch(async (refusal: unknown) => {
    if (refusal instanceof KeyporterError)
      await audit(access.db, lease.caller, { action: 'site.import', site, refusal });
    throw refusal;
  });
  const row = await lease.slot.newRow(content, member.id);
  await access.db.transaction().execute(async (tx) => {
    await putSession(tx, row);
    await startEpoch(tx, site, 'active');
  });
  lease.slot.traffic.triedAsProbe.clear();
  return { kept, dropped, verified: content.probe !== null };
}

/** @param privatePath A page that is said to need the sign-in, so a form there is evidence too. */
async function tryOut(
  access: Access,
  lease: Lease,
  brought: SessionState,
  privatePath: string | undefined,
): Promise<SessionContent> {
  const known = lease.slot.current?.probe;
  const { probe, state, seen } = await learnProbe(access, lease, brought, [lease.url.href, known?.url]);
  if (probe) return { state, probe };
  const drawn = known?.by === 'browser' || state.origins.length > 0 || seen.some(isScriptDrawn);
  const inBrowser: Probe = known?.by === 'browser' ? known : { by: 'browser', url: known?.url ?? lease.url.href };
  const decisive = drawn && lease.site.engine !== 'basic' ? inBrowser : known;
  if (decisive) {
    const tried = await runProbe(access, lease, decisive, state);
    ensureSignedIn(lease, tried.verdict ?? judgeWithoutProbe(seen, privatePath));
    const learnt = decisive.by === 'browser' ? { ...decisive, getsAllData: !tried.dataRefused } : decisive;
    return { state: tried.state, probe: tried.verdict ? learnt : null };
  }
  ensureSignedIn(lease, judgeWithoutProbe(seen, privatePath));
  return { state, probe: null };
}

/** A session that no page speaks against gets the benefit of the doubt. */
function judgeWithoutProbe(seen: Fetched[], privatePath: string | undefined): Verdict {
  const looks = seen.map(({ look }) => look);
  if (looks.every(({ status }) => status >= 500)) return 'unavailable';
  if (looks.some(({ challenge }) => challenge) && !looks.some(isOpen)) return 'challenged';
  const isRefused = seen.some(({ url, look }) => turnedAway(look) || (url.pathname === privatePath && isWall(look)));
  return isRefused || looks.every((look) => isWall(look) || look.blocked) ? 'signed_out' : 'signed_in';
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
