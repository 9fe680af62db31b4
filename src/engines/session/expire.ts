import type { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Lease } from '../../core/lease/lease.ts';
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
  /** The fault may pass by itself, so after this long a call may try the site again. */
  retryInMs?: number;
  /** When the gateway will next sign in by itself. Nobody needs to act then. */
  signsInAt?: string | undefined;
  screenshot?: NotSignedIn['screenshot'];
  takeover?: Takeover | undefined;
}

/** Whether the caller signs in to a session of its own, beside the site's. */
export function signsInApart({ signedIn, session }: Lease): boolean {
  return signedIn && session.address.agentId !== null;
}

/**
 * Marks a site as not signed in, and tells its owner if it needs them. A sign-in apart says nothing of its session.
 *
 * @returns The problem, for the caller to throw.
 */
export async function expireSite(
  { db, events, screenshots }: Engines,
  lease: Lease,
  problem: KeyporterError,
  { retryInMs, signsInAt, screenshot, takeover }: Circumstances = {},
): Promise<KeyporterError> {
  const { site, caller } = lease;
  if (signsInApart(lease))
    return audit(db, caller, { action: 'site.sign-in', site, refusal: problem }).then(() => problem);
  const expired = await changeSite(db, site, async (tx) => {
    if (screenshot) await saveScreenshot(tx, screenshots.in(tx), site, screenshot);
    if (problem.message !== site.problemDetail)
      await audit(tx, caller, { action: 'site.expire', site, refusal: problem });
    const retryAt = retryInMs === undefined ? null : timestamp(retryInMs);
    const problemFacts = JSON.stringify({ ...(problem instanceof SignInProblem && problem.facts), retryAt: signsInAt });
    return { status: 'expired', problemCode: problem.code, problemDetail: problem.message, problemFacts, retryAt };
  }).catch(unlessChanged);
  const wasTold = site.problemCode === problem.code && !signsInUnaided(site);
  if (expired && !signsInAt && (!wasTold || takeover?.isNew))
    await events.emit('person-needed', site, problem, takeover?.link);
  return problem;
}

/** Whether the site's problem is one that the gateway has said it will get past by itself. */
export function signsInUnaided({ problemFacts }: SiteRecord): boolean {
  return 'retryAt' in JSON.parse(problemFacts ?? '{}');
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
