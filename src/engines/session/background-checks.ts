import { KeyporterError } from '../../contract/errors.ts';
import type { Access } from '../../core/core.ts';
import { leaseSite } from '../../core/lease/lease.ts';
import { claimCheck, nextDueCheck } from '../../core/sites/status.ts';
import { ensureSession } from './check.ts';

const JOB = 'session-check';
const LONGEST_IDLE_MS = 10_000;

/**
 * Probes each site's session once an interval, one site at a time on each node, and signs in again where it has ended.
 * So an agent seldom waits for a sign-in, and an owner hears of an expired site before an agent meets it.
 */
export async function startSessionChecks(access: Access, intervalMs: number): Promise<{ close(): void }> {
  const { db, queue, log } = access;
  const sendNext = async (): Promise<void> => {
    const siteId = await nextDueCheck(db, intervalMs);
    if (siteId) await queue.send(JOB, siteId);
  };
  await queue.work(JOB, 1, async (siteId) => {
    if (await check(access, siteId, intervalMs)) await sendNext();
  });
  const look = (): Promise<void> => sendNext().catch((err: unknown) => log.error({ err }, 'session check failed'));
  const looking = setInterval(look, Math.min(intervalMs / 4, LONGEST_IDLE_MS)).unref();
  await look();
  return { close: () => clearInterval(looking) };
}

async function check(access: Access, siteId: string, intervalMs: number): Promise<boolean> {
  const site = await claimCheck(access.db, siteId, intervalMs);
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
