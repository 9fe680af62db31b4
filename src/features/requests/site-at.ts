import { timestamp } from '../../contract/stamps.ts';
import { type SiteWithGrant, sitesByUrl } from '../../core/lease/find.ts';
import { chooseSite, isEntitled, type ScopedCaller } from '../../core/policy/lease.ts';
import type { Database } from '../../core/store/database.ts';

/** The site at a URL whose login the caller's runs would get: a granted one, or else one that its member can see. */
export async function siteAt(db: Database, caller: ScopedCaller, url: URL): Promise<SiteWithGrant | undefined> {
  const granted = (await sitesByUrl(db, caller, url)).filter(({ site }) => isEntitled(caller, site));
  const member = { ...caller, agent: null, scope: {} };
  const [asker, candidates] = granted.length > 0 ? [caller, granted] : [member, await sitesByUrl(db, member, url)];
  return chooseSite(asker, candidates, url, timestamp())[0];
}
