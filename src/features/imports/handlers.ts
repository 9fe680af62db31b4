import type { importRoutes } from '../../contract/api/imports.ts';
import type { Site } from '../../contract/api/sites.ts';
import type { Member } from '../../core/identity/members.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { Engines } from '../../engines/engines.ts';
import { adoptSession } from '../../engines/session/adopt.ts';
import type { Handlers } from '../handler.ts';
import { fileResponse } from '../http/file-response.ts';
import { extensionFor, zipExtension } from './extension.ts';
import { importLogins } from './logins.ts';

export interface ImportParts extends Engines {
  showSite(db: Database, member: Member, id: string): Promise<Site>;
}

export const importHandlers: Handlers<typeof importRoutes, ImportParts> = {
  'GET /extension.zip': async ({ request }, { publicUrl }) =>
    fileResponse(await zipExtension(extensionFor(request, publicUrl())), { contentType: 'application/zip' }),

  'GET /api/v1/extension': async ({ request }, { publicUrl }) => extensionFor(request, publicUrl()),

  'PUT /api/v1/sites/{id}/session': async ({ member, params, query, body }, parts) => {
    const site = await findEditableSite(parts.db, member, params.id);
    const { parseSession } = await import('./formats/parse-session.ts');
    const { state, format } = parseSession(body, new URL(site.url));
    const adoption = await adoptSession(parts, member, site, state, query.url);
    return { ...adoption, format, site: await parts.showSite(parts.db, member, site.id) };
  },

  'POST /api/v1/login-imports': ({ member, query, body }, parts) =>
    importLogins(parts, member, body, query.lines?.split(',').map(Number) ?? []),
};
