import type { Site, siteRoutes } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { callerOf } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { leaseSite } from '../../core/lease/lease.ts';
import { connectSite, editSite, setLogin } from '../../core/sites/connect.ts';
import { resetSite, revokeSite } from '../../core/sites/disconnect.ts';
import { describeSite, listSites } from '../../core/sites/list.ts';
import { findEditableSite, findSite, removeSite, type SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { forgetDeleted } from '../../core/store/durable.ts';
import { readFile } from '../../engines/read/read-file.ts';
import { adoptSession } from '../../engines/session/adopt.ts';
import { checkSite } from '../../engines/session/check.ts';
import { openScreenshot } from '../../engines/session/expire.ts';
import { convertSite } from '../../features/chat/website-access.ts';
import type { Handlers } from '../../features/handler.ts';
import { fileResponse } from '../../features/http/file-response.ts';
import { importLogins } from '../../features/imports/logins.ts';

export const siteHandlers: Handlers<typeof siteRoutes> = {
  'GET /api/v1/sites': ({ member }, { db }) => listSites(db, member),

  'POST /api/v1/sites': async ({ member, body }, { db, access }) =>
    describeSite(db, member, (await connectSite(access, member, body)).id),

  'GET /api/v1/sites/{id}': async ({ member, params }, { db }) =>
    describeSite(db, member, (await findSite(db, member, params.id)).id),

  'PATCH /api/v1/sites/{id}': ({ member, params, body }, { db, access }) =>
    change(db, member, params.id, (site) => editSite(access, member, site, body).then(() => convertSite(db, site))),

  'DELETE /api/v1/sites/{id}': async ({ member, params }, { db }) =>
    removeSite(db, member, await findEditableSite(db, member, params.id)),

  'PUT /api/v1/sites/{id}/login': ({ member, params, body }, { db, access }) =>
    change(db, member, params.id, (site) => setLogin(access, member, site, body)),

  'PUT /api/v1/sites/{id}/session': async ({ member, params, query, body }, { db, access }) => {
    const site = await findEditableSite(db, member, params.id);
    const { parseSession } = await import('../../features/imports/formats/parse-session.ts');
    const { state, format } = parseSession(body, new URL(site.url));
    const adoption = await adoptSession(access, member, site, state, query.url);
    return { ...adoption, format, site: await describeSite(db, member, site.id) };
  },

  'POST /api/v1/sites/{id}/check': async ({ member, params, query }, { db, access }) => {
    const site = await findEditableSite(db, member, params.id);
    const outcome = await checkSite(access, callerOf(member), site, query.confirmPassword ?? false);
    return { ...outcome, site: await describeSite(db, member, site.id) };
  },

  'POST /api/v1/sites/{id}/reset': ({ member, params }, { db }) =>
    change(db, member, params.id, (site) => resetSite(db, member, site)),

  'POST /api/v1/sites/{id}/revoke': ({ member, params }, { db }) =>
    change(db, member, params.id, (site) => revokeSite(db, member, site).then(() => forgetDeleted(db))),

  'GET /api/v1/sites/{id}/screenshot': async ({ member, params }, { db, access }) => {
    const picture = await openScreenshot(access, await findEditableSite(db, member, params.id));
    if (!picture)
      throw new KeyporterError('not_found', 'There is no picture: one is kept only while a sign-in is failing.');
    return fileResponse(picture.bytes, picture.mimeType);
  },

  'POST /api/v1/login-imports': ({ member, query, body }, { access }) =>
    importLogins(access, member, body, query.lines?.split(',').map(Number) ?? []),

  'POST /api/v1/files': async ({ member, body }, { db, access }) => {
    const agent = body.agent === undefined ? null : await findAgent(db, member, body.agent);
    const lease = await leaseSite(access, callerOf(member, agent), {
      action: 'file.save',
      url: body.url,
      site: body.site,
    });
    // Without an agent there is no grant, so it takes someone who could give one.
    if (!agent) await findEditableSite(db, member, lease.site.id);
    return fileResponse(await readFile(access, lease));
  },
};

async function change(
  db: Database,
  member: Member,
  id: string,
  work: (site: SiteRecord) => Promise<void>,
): Promise<Site> {
  const site = await findEditableSite(db, member, id);
  await work(site);
  return describeSite(db, member, site.id);
}
