import { unlistedWarnings } from '../../client/grant-words.ts';
import type { Site, siteRoutes } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { connectSite, editSite, keepSite } from '../../core/sites/connect.ts';
import { removeSite, resetSite, revokeSite } from '../../core/sites/disconnect.ts';
import { findLogin } from '../../core/sites/logins.ts';
import { findEditableSite, findSite, type SiteRecord } from '../../core/sites/sites.ts';
import { type Database, findRow } from '../../core/store/database.ts';
import { readFile } from '../../engines/read/read-page.ts';
import { checkSite } from '../../engines/session/check.ts';
import { enterLogin } from '../../engines/session/enter-login.ts';
import type { StoredScreenshot } from '../../engines/session/expire.ts';
import { removePasskey } from '../../engines/session/stored-passkey.ts';
import { type Handlers, inTransaction } from '../../features/handler.ts';
import { fileResponse } from '../../features/http/file-response.ts';
import { hasAddress } from '../../features/mail/site-mail.ts';
import type { GatewayParts } from '../gateway-parts.ts';
import { showGrants } from '../grant-list.ts';
import { showSites } from '../site-list.ts';

export const siteHandlers: Handlers<typeof siteRoutes, GatewayParts> = {
  'GET /api/v1/sites': ({ member }, { db }) => showSites(db, member),

  'POST /api/v1/sites': async ({ member, body }, parts) => {
    const site = await showWithFields(parts, member, (await connectSite(parts, member, body)).id);
    const unlisted = body.agents ? unlistedWarnings(await showGrants(parts.db, member, { siteId: site.id })) : [];
    return { ...site, warnings: [...site.warnings, ...unlisted] };
  },

  'GET /api/v1/sites/{id}': async ({ member, params }, parts) =>
    showWithFields(parts, member, (await findSite(parts.db, member, params.id)).id),

  'PATCH /api/v1/sites/{id}': async (call, parts) => {
    const { member, params, query, body } = call;
    if (!body.login)
      return change(call, parts, async (core, site) => keepSite(core, await editSite(core, member, site, body)));
    const site = await findEditableSite(parts.db, member, params.id);
    await enterLogin(parts, member, site, { ...body, login: body.login }, query.untried);
    return change({ member, params: site }, parts, keepSite);
  },

  'DELETE /api/v1/sites/{id}': async ({ member, params }, { db }) => {
    const site = await findEditableSite(db, member, params.id);
    return { subjects: [['sites', site]], because: 'the site was deleted', run: () => removeSite(db, member, site) };
  },

  'PUT /api/v1/sites/{id}/login': async ({ member, params, query, body }, parts) => {
    const site = await findEditableSite(parts.db, member, params.id);
    const trial = await enterLogin(parts, member, site, { login: body }, query.untried);
    return { ...(await showWithFields(parts, member, site.id)), ...trial };
  },

  'DELETE /api/v1/sites/{id}/passkey': async ({ member, params }, parts) => {
    const site = await findEditableSite(parts.db, member, params.id);
    const login = await findLogin(parts.db, site.id);
    if (!login?.passkeyFacts)
      throw new KeyporterError('not_found', `${site.name} has no passkey. One is added in the console's live view.`);
    const keepsLogin = (await parts.loginParts(parts.db, login)).hasPassword || (await hasAddress(parts.db, site));
    return {
      subjects: keepsLogin ? [] : [['logins', site]],
      because: 'its passkey was its only way in',
      run: async () => showWithFields(parts, member, (await removePasskey(parts, member, site, keepsLogin)).id),
    };
  },

  'POST /api/v1/sites/{id}/check': async ({ member, params, query }, parts) => {
    const site = await findEditableSite(parts.db, member, params.id);
    const outcome = await checkSite(parts, callerOf(member), site, query.confirmPassword ?? false);
    return { ...outcome, site: await showWithFields(parts, member, site.id) };
  },

  'POST /api/v1/sites/{id}/reset': async ({ member, params }, parts) => {
    const site = await findEditableSite(parts.db, member, params.id);
    return {
      subjects: [['site-reset', site]],
      because: 'the site was reset',
      run: async () => showWithFields(parts, member, (await resetSite(parts.db, member, site)).id),
    };
  },

  'POST /api/v1/sites/{id}/revoke': async ({ member, params }, parts) => {
    const site = await findEditableSite(parts.db, member, params.id);
    return {
      subjects: [['site-revoke', site]],
      because: 'the site was revoked',
      run: async () => showWithFields(parts, member, (await revokeSite(parts, member, site)).id),
    };
  },

  'GET /api/v1/sites/{id}/screenshot': async ({ member, params }, { db, screenshots }) => {
    const { id } = await findEditableSite(db, member, params.id);
    const row = await findRow(db, 'screenshots', { id });
    if (!row)
      throw new KeyporterError('not_found', 'There is no picture: one is kept only while a sign-in is failing.');
    const { mimeType, base64 } = (await screenshots.unseal<StoredScreenshot>('screenshots', row)).reveal();
    return fileResponse(Buffer.from(base64, 'base64'), { contentType: mimeType });
  },

  'POST /api/v1/files': async ({ member, body }, parts) => {
    const agent = body.agent === undefined ? null : await findAgent(parts.db, member, body.agent);
    const lease = await parts.lease(callerOf(member, agent), { action: 'file.save', url: body.url, site: body.site });
    const { bytes, ...about } = await readFile(parts, lease);
    return fileResponse(bytes, about);
  },
};

export async function showSite(db: Database, member: Member, id: string): Promise<Site> {
  const [site] = await showSites(db, member, id);
  if (site) return site;
  throw new KeyporterError('not_found', 'The site was deleted meanwhile. See `keyporter site ls`.');
}

async function showWithFields(core: Core, member: Member, id: string): Promise<Site> {
  return withFields(core, member, await showSite(core.db, member, id));
}

/** A login that no longer opens must not keep its site from being shown and mended. */
async function withFields(core: Core, member: Member, site: Site): Promise<Site> {
  const login = await findLogin(core.db, site.id);
  const own = login?.storedBy === member.id ? await core.loginParts(core.db, login).catch(() => undefined) : undefined;
  return { ...site, fields: own?.fields };
}

/** The site is found inside the transaction, so that changes which come at once all hold, one after the other. */
async function change(
  { member, params }: { member: Member; params: { id: string } },
  parts: Core,
  work: (core: Core, site: SiteRecord) => Promise<SiteRecord>,
): Promise<Site> {
  const shown = await inTransaction(parts, async (core) => {
    const { id } = await work(core, await findEditableSite(core.db, member, params.id));
    return showSite(core.db, member, id);
  });
  return withFields(parts, member, shown);
}
