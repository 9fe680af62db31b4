import type { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { RETRY_MS } from '../../core/policy/lease.ts';
import { changeSite, unlessChanged } from '../../core/sites/change.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { type Database, putRow } from '../../core/store/database.ts';
import type { Engines, Takeover } from '../engines.ts';
import type { NotSignedIn } from '../sign-in/task.ts';
import { SignInProblem } from './sign-in-problem.ts';

/** The masked picture of a site's last failed sign-in, as it is sealed. */
export interface StoredScreenshot {
  mimeType: string;
  base64: string;
}

interface Circumstances {
  /** The fault may pass by itself, so the site is tried again unattended. */
  mayPass?: boolean;
  screenshot?: NotSignedIn['screenshot'];
  takeover?: Takeover | undefined;
}

/**
 * Marks a site as needing its owner, and tells them.
 *
 * @returns The problem, for the caller to throw.
 */
export async function expireSite(
  { db, events, screenshots }: Engines,
  { site, caller }: Lease,
  problem: KeyporterError,
  { mayPass, screenshot, takeover }: Circumstances = {},
): Promise<KeyporterError> {
  const expired = await changeSite(db, site, async (tx) => {
    if (screenshot) await saveScreenshot(tx, screenshots.in(tx), site, screenshot);
    await audit(tx, caller, { action: 'site.expire', site, refusal: problem });
    const retryAt = mayPass ? timestamp(RETRY_MS) : null;
    const problemFacts = problem instanceof SignInProblem ? JSON.stringify(problem.facts) : null;
    return { status: 'expired', problemCode: problem.code, problemDetail: problem.message, problemFacts, retryAt };
  }).catch(unlessChanged);
  const isNews = site.problemCode !== problem.code || takeover?.isNew;
  if (expired && isNews) await events.emit('person-needed', site, problem, takeover?.link);
  return problem;
}

async function saveScreenshot(
  tx: Database,
  sealer: Engines['screenshots'],
  { id, workspaceId }: SiteRecord,
  { mimeType, bytes }: NonNullable<NotSignedIn['screenshot']>,
): Promise<void> {
  const picture: StoredScreenshot = { mimeType, base64: Buffer.from(bytes).toString('base64') };
  const sealed = await sealer.seal('screenshots', { id, workspaceId }, new Secret(picture));
  await putRow(tx, 'screenshots', { id, workspaceId, sealed });
}
