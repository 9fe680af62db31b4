import { type Command, Option } from 'commander';
import type { AuditEntry, AuditFilter } from '../../contract/api/audit.ts';
import { action, type Context } from '../action.ts';
import { table } from '../output.ts';
import { since, wholeNumber } from '../values.ts';

export function addAuditCommands(program: Command): void {
  program
    .command('audit')
    .description('list what was allowed, refused and changed, newest first')
    .option('--site <site>', 'only this site')
    .option('--agent <agent>', 'only this agent')
    .option('--run <id>', 'only this run')
    .option('--action <action>', 'only this tool or change, such as authenticated_fetch or site.add')
    .addOption(new Option('--decision <decision>', 'only this decision').choices(['allowed', 'refused']))
    .option('--since <when>', 'a duration (30m, 7d) or a date', since)
    .option('--before <id>', 'only rows with a lower id, for paging', wholeNumber)
    .option('--limit <number>', 'how many rows: 100 by default, 1000 at most', wholeNumber)
    .action(action(listAudit));
}

async function listAudit({ client, options, show }: Context<Partial<AuditFilter>>): Promise<void> {
  const { json: _json, gateway: _gateway, ...query } = options;
  const entries = await client.call('GET /api/v1/audit', { query });
  show(entries, describeAudit(entries));
}

export function describeAudit(entries: AuditEntry[]): string {
  const rows = entries.map((entry) => ({
    id: entry.id,
    time: entry.at.replace(/\.\d+/, ''),
    action: entry.action,
    agent: entry.agent?.name,
    site: entry.site?.name,
    decision: entry.reason ? `${entry.decision}: ${entry.reason}` : entry.decision,
    detail: entry.detail,
  }));
  return table(rows, 'No audit rows match.');
}
