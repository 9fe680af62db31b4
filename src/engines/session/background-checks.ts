import type { Expression, SqlBool } from 'kysely';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { RETRY_MS } from '../../core/policy/lease.ts';
import { changeSite } from '../../core/sites/change.ts';
import { readSite, type SiteRecord } from '../../core/sites/sites.ts';
import { atomically, type Database, hasPassed } from '../../core/store/database.ts';
import { repeat } from '../../core/timers.ts';
import type { Engines } from '../engines.ts';
import { checkOnRecord } from './check.ts';

const LONGEST_IDLE_MS = 10_000;
/** How often a site whose fault may pass is looked at, when no agent asks for it. */
const RETRY_INTERVAL_MS = 5 * 60_000;

/**
 * Probes each site's session once an interval, one site at a time on each node, and signs in again where it has ended.
 * So an agent seldom waits for a sign-in, and an owner hears of an expired site before an agent meets it.
 */
export function startSessionChecks(engines: Engines, intervalMs: number): { close(): void } {
  const { db, log, stopping } = engines;
  async function checkDue(): Promise<void> {
    for (
      let site = await takeDue(db, intervalMs);
      site;
      site = stopping.aborted ? undefined : await takeDue(db, intervalMs)
    ) {
      const caller = { workspaceId: site.workspaceId, memberId: site.creatorId, agent: null, runId: null };
      try {
        // A session that is in use there is being checked by that use.
        if (await engines.living.homes.elsewhere([site.id])) continue;
        await checkOnRecord(engines, caller, site, 'site.background-check');
      } catch (error) {
        if (!(error instanceof KeyporterError)) throw error;
        log.info({ site: site.id, code: error.code }, 'session is not usable');
      }
    }
  }
  const timer = repeat(
    log,
    'checking sessions',
    Math.min(intervalMs / 4, LONGEST_IDLE_MS),
    () => stopping.aborted || checkDue(),
    0,
  );
  // A sign-in under way is not waited for: it ends with its browser.
  return { close: () => void timer.close() };
}

/** Takes the site that has gone unchecked for longest, if that is over the interval. No two nodes get the same one. */
function takeDue(db: Database, intervalMs: number): Promise<SiteRecord | undefined> {
  return atomically(db, async (tx) => {
    const due = await tx
      .selectFrom('sites')
      .selectAll()
      .where((eb) => {
        const uncheckedFor = (ms: number): Expression<SqlBool> =>
          eb('checkedAt', '<', timestamp(-ms)).or('checkedAt', 'is', null);
        const mayPass = eb.and([hasPassed('retryAt', RETRY_MS), uncheckedFor(Math.min(intervalMs, RETRY_INTERVAL_MS))]);
        return eb.or([mayPass, eb.and([eb('status', '=', 'active'), uncheckedFor(intervalMs)])]);
      })
      .orderBy('checkedAt')
      .limit(1)
      .executeTakeFirst();
    return due && changeSite(tx, readSite(due), () => ({ checkedAt: timestamp() }));
  });
}
