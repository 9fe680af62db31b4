import { findLogin } from '../../core/sites/logins.ts';
import { type SiteRecord, siteById } from '../../core/sites/sites.ts';
import { findRow } from '../../core/store/database.ts';
import { type Dependent, partsOf, type Remover, type Rule, rowsLike, rule } from '../dependents.ts';

declare module '../dependents.ts' {
  interface Subjects {
    'site-address': SiteRecord;
  }
}

export const mailDependents: Rule[] = [
  // Whether it signs in by mail alone or wants a mailed code, nothing receives that any more.
  rule('site-address', [], async ({ db }, { id }) =>
    (await findRow(db, 'inboxes', { id })) && (await findLogin(db, id)) ? [{ kind: 'login', id, fate: 'cut-off' }] : [],
  ),

  rule('sites', ['inboxes'], addressOf),

  // That of a private site goes with the site, unmentioned like all that it held.
  rule('members', ['inboxes'], async ({ db }, { member }) => {
    const kept = await rowsLike(db, 'inboxes', { keeperId: member.id });
    const sites = await Promise.all(kept.map(({ id }) => siteById(db, id)));
    return sites.flatMap((site) => (site?.shared ? [{ kind: 'address', id: site.id, name: site.name, site }] : []));
  }),

  partsOf('runs', ['inboxes']),
  partsOf('inboxes', ['mail']),
];

/** The address of a site or of a persona, if it has one. */
export async function addressOf({ db }: Remover, { id }: { id: string }): Promise<Dependent[]> {
  return (await findRow(db, 'inboxes', { id })) ? [{ kind: 'address', id }] : [];
}
