import type { mailRoutes } from '../../contract/api/mail.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import type { Handlers } from '../handler.ts';
import { describeAddress, giveAddress, readSiteMail, removeAddress } from './site-mail.ts';

export const mailHandlers: Handlers<typeof mailRoutes> = {
  'POST /api/v1/mail': async ({ member, query, body }, { access }) => {
    const { deliverMail } = await import('./deliver.ts');
    const envelope = { recipients: query.to?.split(','), workspaceId: member.owner ? undefined : member.workspaceId };
    return { delivered: await deliverMail(access, body, envelope) };
  },

  'GET /api/v1/sites/{id}/address': async ({ member, params }, { db, access }) =>
    describeAddress(access, member, await findEditableSite(db, member, params.id)),

  'PUT /api/v1/sites/{id}/address': async ({ member, params, body }, { db, access, inboxes }) => {
    const site = await findEditableSite(db, member, params.id);
    await giveAddress(access, member, site, { ...body, domain: inboxes.domain });
    return describeAddress(access, member, site);
  },

  'DELETE /api/v1/sites/{id}/address': async ({ member, params }, { db }) =>
    removeAddress(db, member, await findEditableSite(db, member, params.id)),

  'GET /api/v1/sites/{id}/mail': async ({ member, params }, { db, access }) =>
    readSiteMail(access, member, await findEditableSite(db, member, params.id)),
};
