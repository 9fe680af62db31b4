import { type ErrorCode, isSiteFailure, type KeyporterError, PAGE_REFUSALS } from '../contract/errors.ts';
import { audit } from '../core/audit/audit.ts';
import { type Lease, LeaseRefusal, recordRefusal } from '../core/lease/lease.ts';
import type { Database } from '../core/store/database.ts';
import type { Run } from './runs/run.ts';

/** Refusals that can only come after the lease was given, because they concern where the page went or what it showed. */
const LATE_REFUSALS = new Set<ErrorCode>([
  ...PAGE_REFUSALS,
  'outside_boundary',
  'path_not_granted',
  'https_required',
  'scheme_not_allowed',
  'credentials_in_url',
  'challenged',
]);

/** Audits such a refusal, or a site's failure, under the last of the leases. One of a lease itself is on record already. */
export async function recordFailure(
  db: Database,
  run: Run,
  action: string,
  leases: Lease[],
  refusal: KeyporterError,
): Promise<void> {
  const site = leases.at(-1)?.site;
  if (!site || refusal instanceof LeaseRefusal) return;
  if (!LATE_REFUSALS.has(refusal.code)) {
    if (isSiteFailure(refusal.code)) await audit(db, run.caller, { action, site, refusal });
    return;
  }
  const detail = run.mask.kept(run.mask.result(refusal.message, leases).split('. ', 1)[0] ?? '', leases);
  await recordRefusal(db, run.caller, { action, site, refusal, detail });
}
