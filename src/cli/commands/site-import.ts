import type { Command } from 'commander';
import type { ImportReport, LoginsReport } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { LACKS_RECORDS } from '../../contract/session.ts';
import { action, type Context } from '../action.ts';
import { readInput } from '../files.ts';
import { table } from '../output.ts';
import { askMany, hasTerminal } from '../prompts.ts';
import { list } from '../values.ts';

type ListedLogin = LoginsReport['logins'][number];

export function addImportCommands(site: Command): void {
  site
    .command('import <site> <file>')
    .description('import a session: cookies, storage state, HAR or a copied cURL command (- for standard input)')
    .option('--url <url>', 'a page that only a signed-in visitor sees, to try the session on')
    .action(action(importSession));
  site
    .command('import-logins <file>')
    .description("add or update the sites that you pick from a password manager's CSV export")
    .option('--pick <logins>', 'line numbers, names or hosts, separated by commas, or "all"', list)
    .action(action(importLogins));
}

async function importSession(
  { client, options, show }: Context<{ url?: string }>,
  id: string,
  file: string,
): Promise<void> {
  const body = await readInput(file);
  const report = await client.call('PUT /api/v1/sites/{id}/session', { id, body, query: { url: options.url } });
  show(report, describeImport(report));
}

function describeImport({ site, format, kept, dropped, verified, partial }: ImportReport): string {
  return [
    `Imported a session for ${site.name} (${format}).`,
    `Kept: cookies ${kept.cookies}, origins with storage ${kept.origins}.`,
    `Dropped, as outside the approved domains: cookies ${dropped.cookies}, origins with storage ${dropped.origins}.`,
    ...(partial ? [LACKS_RECORDS] : []),
    verified
      ? 'The site accepts it.'
      : 'It could not be tried. Import it again with --url and a page that only a signed-in visitor sees.',
  ].join('\n');
}

async function importLogins({ client, options, show }: Context<{ pick?: string[] }>, file: string): Promise<void> {
  const body = await readInput(file);
  const listed = await client.call('POST /api/v1/login-imports', { body });
  const lines = options.pick?.flatMap((pick) => linesOf(pick, listed.logins)) ?? (await askLines(listed.logins));
  if (lines.length === 0) {
    return show(
      listed,
      `${describeLogins(listed.logins)}${describeDiscarded(listed)}\nNothing was added. Choose logins with --pick.`,
    );
  }
  const query = { lines: [...new Set(lines)].join(',') };
  const report = await client.call('POST /api/v1/login-imports', { body, query });
  const picked = report.logins.filter(({ line }) => lines.includes(line));
  show(
    report,
    `${describeLogins(picked)}${describeDiscarded(report)}\nThe export holds passwords in clear: delete it now.`,
  );
  if (picked.some(({ outcome }) => outcome === 'failed')) process.exitCode = 1;
}

function linesOf(pick: string, logins: ListedLogin[]): number[] {
  const wanted = pick.toLowerCase();
  const matches = ({ line, name, url }: ListedLogin): boolean =>
    /^\d+$/.test(wanted) ? line === Number(wanted) : ['all', name.toLowerCase(), URL.parse(url)?.host].includes(wanted);
  const lines = logins.filter(matches).map(({ line }) => line);
  if (lines.length > 0) return lines;
  throw new KeyporterError('not_found', `No login in the file matches "${pick}". Leave out --pick to list them.`);
}

async function askLines(logins: ListedLogin[]): Promise<number[]> {
  if (logins.length === 0 || !hasTerminal()) return [];
  const labels = new Map(
    logins.map(({ line, name, url, username, detail }) => [
      line,
      `${name} (${username}, ${url})${detail ? `, line ${line}. ${detail}` : ''}`,
    ]),
  );
  return askMany('Which logins may agents use? Type to search; Tab ticks one.', labels);
}

function describeDiscarded({ discarded }: LoginsReport): string {
  return discarded > 0 ? `\nLeft out, as in the trash or archived: ${discarded}.` : '';
}

function describeLogins(logins: ListedLogin[]): string {
  const rows = logins.map(({ line, name, url, username, outcome, detail }) => {
    return { line, name, url, username, outcome: detail ? `${outcome}: ${detail}` : outcome };
  });
  return table(rows, 'The file holds no website login.');
}
