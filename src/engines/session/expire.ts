import type { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/time.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { markExpired } from '../../core/sites/status.ts';

export interface Picture {
  mimeType: string;
  bytes: Uint8Array;
}

interface StoredPicture {
  mimeType: string;
  base64: string;
}

/**
 * Marks a site as needing its owner, and tells them.
 *
 * @param options.retryInMs For a fault that may pass by itself: how long until it is tried again unattended.
 * @param options.link Of the request in which they can take over.
 * @returns The problem, for the caller to throw.
 */
export async function expireSite(
  access: Access,
  { site, caller }: Lease,
  problem: KeyporterError,
  options: { retryInMs?: number | undefined; screenshot?: Picture | undefined; link?: string | undefined } = {},
): Promise<KeyporterError> {
  const { retryInMs, screenshot, link } = options;
  if (!(await markExpired(access.db, site, problem, retryInMs === undefined ? null : timestamp(retryInMs))))
    return problem;
  if (screenshot) await saveScreenshot(access, site, screenshot);
  await audit(access.db, caller, { action: 'site.expire', site, refusal: problem });
  const isNews = site.problemCode !== problem.code || (link && !site.problemDetail?.includes(link));
  if (isNews) access.events.emit('person-needed', site, problem, link);
  return problem;
}

/** The masked picture of the site's last failed sign-in. */
export async function openScreenshot({ db, keyring }: Access, site: SiteRecord): Promise<Picture | undefined> {
  const row = await db.selectFrom('screenshots').selectAll().where('id', '=', site.id).executeTakeFirst();
  if (!row) return undefined;
  const { mimeType, base64 } = (await keyring.unseal<StoredPicture>('screenshots', row)).reveal();
  return { mimeType, bytes: Buffer.from(base64, 'base64') };
}

async function saveScreenshot({ db, keyring }: Access, site: SiteRecord, { mimeType, bytes }: Picture): Promise<void> {
  const place = { id: site.id, workspaceId: site.workspaceId };
  const picture: StoredPicture = { mimeType, base64: Buffer.from(bytes).toString('base64') };
  const sealed = await keyring.seal('screenshots', place, new Secret(picture));
  await db
    .insertInto('screenshots')
    .values({ ...place, sealed })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ sealed }))
    .execute();
}
