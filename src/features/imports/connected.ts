import { type Member, mayEdit } from '../../core/identity/members.ts';
import { readSite, type SiteRecord, visibleTo } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { LoginRow } from '../../core/store/tables.ts';

/** A site that a row of an export may be about. */
export interface Connected {
  site: SiteRecord;
  login: Pick<LoginRow, 'username' | 'provider' | 'pinnedOrigin'> | undefined;
  isEditable: boolean;
}

interface Account {
  url: string;
  username: string;
}

/** Gives the function that finds a row's site: the one with its account, or else the member's own that has no login. */
export async function connectedSites(db: Database, member: Member): Promise<(row: Account) => Connected | undefined> {
  const rows = await db
    .selectFrom('sites')
    .where(visibleTo(member))
    .leftJoin('logins', 'logins.id', 'sites.id')
    .leftJoin('sessions', 'sessions.id', 'sites.id')
    .selectAll('sites')
    .select(['logins.id as loginId', 'username', 'provider', 'pinnedOrigin', 'generation'])
    .orderBy('nameKey')
    .execute();
  const byHost = new Map<string, Connected[]>();
  for (const { loginId, username, provider, pinnedOrigin, generation, ...row } of rows) {
    const site = readSite(row);
    const login = loginId === null ? undefined : { username, provider, pinnedOrigin };
    // A login on a shared site signs in everyone's runs, so only one that is signed in already takes it.
    if (!login && (site.creatorId !== member.id || (site.shared && generation === null))) continue;
    const ownForm = site.signInOrigins.some((origin) => site.signInUrl?.startsWith(origin)) ? null : site.signInUrl;
    for (const host of new Set([site.url, ownForm, pinnedOrigin].flatMap((url) => (url ? [hostOf(url)] : []))))
      byHost.set(host, [...(byHost.get(host) ?? []), { site, login, isEditable: mayEdit(member, site) }]);
  }
  return ({ url, username }) => {
    const fit = ({ site, login, isEditable }: Connected): number =>
      (login ? 8 : 0) +
      (isEditable ? 4 : 0) +
      (hostOf(site.url) === hostOf(url) ? 2 : 0) +
      Number(folderOf(site.url) === folderOf(url));
    return byHost
      .get(hostOf(url))
      ?.filter(({ login }) => !login || (login.username ?? '').toLowerCase() === username.toLowerCase())
      .sort((one, other) => fit(other) - fit(one))[0];
  };
}

/** The same for all rows of one account on one website. */
export function accountKey({ url, username }: Account): string {
  return `${hostOf(url)} ${username.toLowerCase()}`;
}

function hostOf(url: string): string {
  return new URL(url).host.replace(/^www\./, '');
}

function folderOf(url: string): string | undefined {
  return new URL(url).pathname.split('/')[1];
}
