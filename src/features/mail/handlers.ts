import type { mailRoutes } from '../../contract/api/mail.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf } from '../../core/identity/members.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import { deleteRows } from '../../core/store/database.ts';
import { type Handlers, inTransaction } from '../handler.ts';
import type { Inboxes } from './inboxes.ts';
import { describeAddress, giveAddress, readSiteMail } from './site-mail.ts';
import type { MailStore } from './tables.ts';

export const mailHandlers: Handlers<typeof mailRoutes, MailStore & { inboxes: Inboxes }> = {
  'POST /api/v1/mail': async ({ member, query, body }, store) => {
    const { deliverMail } = await import('./deliver.ts');
    const envelope = { recipients: query.to?.split(','), workspaceId: member.owner ? undefined : member.workspaceId };
    return { delivered: await deliverMail(store, body, envelope) };
  },

  'GET /api/v1/sites/{id}/address': async ({ member, params }, store) =>
    describeAddress(store, member, await findEditableSite(store.db, member, params.id)),

  'PUT /api/v1/sites/{id}/address': async ({ member, params, body }, store) => {
    await inTransaction(store, async (inside) => {
      const site = await findEditableSite(inside.db, member, params.id);
      await giveAddress(inside, member, site, { ...body, domain: store.inboxes.domain });
    });
    return describeAddress(store, member, await findEditableSite(store.db, member, params.id));
  },

  'DELETE /api/v1/sites/{id}/address': async ({ member, params }, { db }) => {
    const site = await findEditableSite(db, member, params.id);
    return {
      subjects: [['site-address', site]],
      because: 'the address was deleted',
      async run() {
        // Its mail goes with it.
        await deleteRows(db, 'inboxes', { id: site.id });
        await audit(db, callerOf(member), { action: 'site.remove-address', site });
      },
    };
  },

  'GET /api/v1/sites/{id}/mail': async ({ member, params }, store) =>
    readSiteMail(store, member, await findEditableSite(store.db, member, params.id)),
};
