import { timestamp } from '../../contract/time.ts';
import { type SiteStanding, standingsByUrl } from '../../core/lease/find.ts';
import { type Caller, chooseSite, isEntitled } from '../../core/policy/lease.ts';
import type { Database } from '../../core/store/database.ts';

/** The site at a URL whose login the caller's runs would get: a granted one, or else one that its member can see. */
export async function siteAt(db: Database, caller: Caller, url: URL): Promise<SiteStanding | undefined> {
  const granted = (await standingsByUrl(db, caller, url)).filter(({ site }) => isEntitled(caller, site));
  const candidates = granted.length > 0 ? granted : await standingsByUrl(db, { ...caller, agent: null }, url);
  return chooseSite(caller, candidates, url, timestamp())[0];
}
