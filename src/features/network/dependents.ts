import { isOpened, type Opening } from '../../core/policy/address.ts';
import { targetOf } from '../../core/policy/url.ts';
import { readSite } from '../../core/sites/sites.ts';
import { type Rule, rule } from '../dependents.ts';

declare module '../dependents.ts' {
  interface Subjects {
    privateHosts: Closing;
  }
}

interface Closing {
  closed: Opening;
  /** Those that stay open. */
  others: Opening[];
}

export const networkDependents: Rule[] = [
  rule('privateHosts', [], async ({ db, by }, closing) =>
    (await db.selectFrom('sites').selectAll().orderBy('nameKey').execute())
      .filter(({ url }) => isCutOff(closing, url))
      .map(readSite)
      .map((site) => {
        const isKnown = site.workspaceId === by.workspaceId && (site.shared || site.creatorId === by.id);
        return { kind: 'site', id: site.id, fate: 'cut-off', ...(isKnown && { name: site.name, site }) };
      }),
  ),
];

/** It goes by the address as written. No name is looked up, so one that only resolves into a range is not found. */
export function isCutOff({ closed, others }: Closing, url: string): boolean {
  const target = targetOf(new URL(url));
  const isOpenBy = (openings: Opening[]): boolean =>
    isOpened({ openings, ownPorts: new Set(), ownAddresses: [] }, target, target.host);
  return isOpenBy([closed]) && !isOpenBy(others);
}
