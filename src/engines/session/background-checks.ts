import type { SelectQueryBuilder } from 'kysely';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import { RETRY_MS } from '../../core/policy/lease.ts';
import { changeSite } from '../../core/sites/change.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { readSite } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { atomically, hasPassed } from '../../core/store/database.ts';
import type { SiteRow, Tables } from '../../core/store/tables.ts';
import type { Timer } from '../../core/timers.ts';
import { repeat } from '../../core/timers.ts';
import type { Engines } from '../engines.ts';
import { ensureSession } from './check.ts';

const JOB = 'session-check';
const LONGEST_IDLE_MS = 10_000;

/**
 * Probes each site's session once an interval, one site at a time on each node, and signs in again where it has ended.
 * So an agent seldom waits for a sign-in, and an owner hears of an expired site before an agent meets it.
 */
export async function startSessionChecks(engines: Engines, intervalMs: number): Promise<Timer> {
  const { db, queue, log } = engines;
  const sendNext = async (): Promise<void> => {
    const next = await dueSites(db, intervalMs).orderBy('checkedAt').limit(1).executeTakeFirst();
    if (next) await queue.send(JOB, next.id);
  };
  await queue.work(JOB, 1, async (siteId) => {
    if (await check(engines, siteId, intervalMs)) await sendNext();
  });
  return repeat(log, 'checking sessions', Math.min(intervalMs / 4, LONGEST_IDLE_MS), sendNext, 0);
}

async function check(engines: Engines, siteId: string, intervalMs: number): Promise<boolean> {
  const site = await claimCheck(engines.db, siteId, intervalMs);
  if (!site) return false;
  const caller = { workspaceId: site.workspaceId, memberId: site.creatorId, agent: null, runId: null };
  try {
    await ensureSession(engines, await engines.lease(caller, { action: 'site.background-check', site: site.id }));
  } catch (error) {
    if (!(error instanceof KeyporterError)) throw error;
    engines.log.info({ site: site.id, code: error.code }, 'session is not usable');
  }
  return true;
}

/** Takes a check that is due. No two nodes get the same one. */
function claimCheck(db: Database, id: string, intervalMs: number): Promise<SiteRecord | undefined> {
  return atomically(db, async (tx) => {
    const due = await dueSites(tx, intervalMs).where('id', '=', id).executeTakeFirst();
    return due && changeSite(tx, readSite(due), () => ({ checkedAt: timestamp() }));
  });
}

function dueSites(db: Database, intervalMs: number): SelectQueryBuilder<Tables, 'sites', SiteRow> {
  return db
    .selectFrom('sites')
    .selectAll()
    .where('checkedAt', '<', timestamp(-intervalMs))
    .where((eb) => eb('status', '=', 'active').or(hasPassed('retryAt', RETRY_MS)));
}
