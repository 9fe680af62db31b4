import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../contract/errors.ts';
import { claimDueCheck } from '../records/site-status.ts';
import type { Access } from './access.ts';
import { ensureSession } from './check.ts';
import { leaseSite } from './lease.ts';

const LONGEST_IDLE_MS = 10_000;

/**
 * Probes each site's session once an interval, one site at a time, and signs in again where it has ended. So an agent
 * seldom waits for a sign-in, and an owner hears of an expired site before an agent meets it.
 */
export async function checkSessions(access: Access, intervalMs: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const checked = await checkNext(access, intervalMs).catch((error: unknown) => {
      if (!signal.aborted) access.log.error({ err: error }, 'session check failed');
    });
    if (!checked) await sleep(Math.min(intervalMs / 4, LONGEST_IDLE_MS), undefined, { signal }).catch(() => undefined);
  }
}

async function checkNext(access: Access, intervalMs: number): Promise<boolean> {
  const site = await claimDueCheck(access.db, intervalMs);
  if (!site) return false;
  const caller = { workspaceId: site.workspaceId, memberId: site.creatorId, agent: null, runId: null };
  try {
    await ensureSession(access, await leaseSite(access, caller, { action: 'site.background-check', site: site.id }));
  } catch (error) {
    if (!(error instanceof KeyporterError)) throw error;
    access.log.info({ site: site.id, code: error.code }, 'session is not usable');
  }
  return true;
}
