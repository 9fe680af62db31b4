import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import type { AuditEntry, AuditFilter } from '../../contract/api/audit.ts';
import type { AuditExport } from '../../contract/api/operations.ts';
import { action, type Context } from '../action.ts';
import { saveFile } from '../files.ts';
import { print, table } from '../output.ts';
import { since, wholeNumber } from '../values.ts';

export function addAuditCommands(program: Command): void {
  const audit = program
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
  audit
    .command('export [file]')
    .description('write every matching row, oldest first, to a file or standard output')
    .addOption(new Option('--format <format>', 'default: csv for a .csv file, else jsonl').choices(['jsonl', 'csv']))
    .action(action(exportAudit));
  audit
    .command('verify')
    .description("check that no row was edited, removed or inserted (for the installation's owner)")
    .option('--head <head>', 'a head from an earlier check, which must still be on the chain')
    .action(action(verifyAudit));
}

async function exportAudit({ client, options, show }: Context<Partial<AuditExport>>, file?: string): Promise<void> {
  const { json: _json, gateway: _gateway, ...filter } = options;
  const format = options.format ?? (/\.csv$/i.test(file ?? '') ? 'csv' : 'jsonl');
  const { body } = await client.call('GET /api/v1/audit/export', { query: { ...filter, format } });
  if (file) show({ file, bytes: await saveFile(file, body) }, `Saved ${file}.`);
  else if (process.stdout.isTTY) for await (const line of createInterface(Readable.from(body))) print(line);
  else await pipeline(body, process.stdout, { end: false });
}

async function verifyAudit({ client, options, show }: Context<{ head?: string }>): Promise<void> {
  const result = await client.call('GET /api/v1/audit/verify', { query: { head: options.head } });
  const { ok, rows, head, problems, problemCount, deletedWorkspaces, deletedBefore } = result;
  const lines = ok
    ? [
        `All ${rows} rows are as the gateway wrote them. Keep this head elsewhere, and pass it as --head next time:`,
        head,
      ]
    : [
        ...problems,
        `Found ${problemCount} in all, among ${rows} rows. Compare with a backup, and see who can write to the database.`,
      ];
  if (deletedWorkspaces.length > 0) lines.unshift(`Deleted with their rows: ${deletedWorkspaces.join(', ')}.`);
  if (deletedBefore) lines.unshift(`Rows from before ${deletedBefore} were deleted as too old.`);
  show(result, lines.join('\n'));
  if (!ok) process.exitCode = 1;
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
