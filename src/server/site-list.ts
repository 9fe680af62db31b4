import type { Named } from '../contract/api/route.ts';
import type { Site } from '../contract/api/sites.ts';
import { timestamp } from '../contract/stamps.ts';
import { type Member, mayEdit } from '../core/identity/members.ts';
import { readSite, visibleTo } from '../core/sites/sites.ts';
import type { Database } from '../core/store/database.ts';
import { showPasskey } from '../engines/session/stored-passkey.ts';
import { visitorWarnings } from '../features/channels/visitor-warnings.ts';
import { liveViewsOf } from '../features/live-view/records.ts';

/** The sites that a member can see, as the API shows them. It reads no sealed column. */
export async function showSites(db: Database, member: Member, onlyId?: string): Promise<Site[]> {
  const warningsFor = await visitorWarnings(db, member);
  const liveViews = await liveViewsOf(db, member.id);
  const sites = db
    .selectFrom('sites')
    .where(visibleTo(member))
    .$if(onlyId !== undefined, (query) => query.where('sites.id', '=', onlyId ?? ''));
  const rows = await sites
    .leftJoin('logins', 'logins.id', 'sites.id')
    .leftJoin('sessions', 'sessions.id', 'sites.id')
    .leftJoin('screenshots', 'screenshots.id', 'sites.id')
    .selectAll('sites')
    .select([
      'logins.id as loginId',
      'username',
      'provider',
      'hasTotp',
      'passkeyFacts',
      'generation',
      'screenshots.id as screenshotId',
    ])
    .orderBy('nameKey')
    .execute();
  const grants = await sites
    .innerJoin('grants', 'grants.siteId', 'sites.id')
    .innerJoin('agents', 'agents.id', 'grants.agentId')
    .select(['grants.siteId', 'agents.id', 'agents.name'])
    .where('grants.enabled', '=', 1)
    .where((eb) => eb('grants.expiresAt', 'is', null).or('grants.expiresAt', '>', timestamp()))
    .orderBy('agents.nameKey')
    .execute();
  const agents = new Map<string, Named[]>(rows.map((row) => [row.id, []]));
  for (const { siteId, ...agent } of grants) agents.get(siteId)?.push(agent);

  return rows.map((row) => {
    const site = readSite(row);
    return {
      id: site.id,
      name: site.name,
      url: site.url,
      domains: site.domains,
      signInUrl: site.signInUrl,
      signInOrigins: site.signInOrigins,
      engine: site.engine,
      shared: site.shared,
      strict: site.strict,
      requestsPerMinute: site.requestsPerMinute,
      status: site.status,
      problem:
        site.problemCode === null
          ? null
          : {
              code: site.problemCode,
              detail: site.problemDetail ?? '',
              ...JSON.parse(site.problemFacts ?? '{}'),
            },
      hasLogin: row.loginId !== null,
      hasTotp: row.hasTotp === 1,
      passkey: showPasskey(row),
      hasSession: row.generation !== null,
      hasScreenshot: row.screenshotId !== null,
      username: row.username,
      provider: row.provider,
      agents: agents.get(site.id) ?? [],
      own: site.creatorId === member.id,
      editable: mayEdit(member, site),
      checkedAt: site.checkedAt,
      usedAt: site.usedAt,
      createdAt: site.createdAt,
      conversationId: site.addedIn,
      liveViewId: liveViews.get(site.id),
      warnings: warningsFor({ siteId: site.id }),
    };
  });
}
