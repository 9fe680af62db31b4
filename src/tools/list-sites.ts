import { z } from 'zod';
import { type SiteStanding, usableStandings } from '../core/lease/find.ts';
import { howToReconnect, isEntitled } from '../core/policy/lease.ts';
import type { AgentCaller } from './runs/run.ts';
import { defineTool } from './tool.ts';

const MOST_LISTED = 200;

export const listSites = defineTool({
  name: 'list_sites',
  description: 'List the websites granted to you, with their status.',
  needs: 'nothing',
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: z.object({}),
  async call(_input, { access, run }) {
    const standings = await usableStandings(access.db, run.caller, MOST_LISTED + 1);
    if (standings.length === 0) {
      return {
        text: 'No site is granted to this agent. Call request_access to ask a person for one.',
      };
    }
    const lines = standings.slice(0, MOST_LISTED).map((standing) => describe(run.caller, standing));
    if (standings.length > MOST_LISTED) lines.push(`Only the first ${MOST_LISTED} are listed. The others work by URL.`);
    return { text: lines.join('\n') };
  },
});

function describe(caller: AgentCaller, { site, grant }: SiteStanding): string {
  const paths = grant?.paths.length ? `, paths ${grant.paths.join(' ')}` : '';
  const terms = `- ${site.name} (${site.id}): ${site.url}, domains ${site.domains.join(' ')}, ${grant?.access}${paths}`;
  if (site.status === 'revoked') return `${terms}, revoked. ${howToReconnect(site)}`;
  if (!isEntitled(caller, site)) return `${terms}, signed out (its login is private)`;
  return site.status === 'expired' ? `${terms}, expired. ${site.problemDetail}` : `${terms}, ${site.status}`;
}
