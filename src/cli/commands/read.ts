import { type Command, Option } from 'commander';
import type { ToolResult } from '../../contract/api/tools.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { action, type Context } from '../action.ts';
import { saveFile } from '../files.ts';
import { note } from '../output.ts';
import { MASKED_FILE } from '../stored-files.ts';
import { type CallerOptions, callTool, showResult, withCaller } from '../tool-call.ts';
import { wholeNumber } from '../values.ts';

interface ReadOptions extends CallerOptions {
  site?: string;
  mode?: string;
  find?: string;
  follow?: number;
  sql?: string;
  changes?: boolean;
  cursor?: string;
  maxTokens?: number;
  all?: boolean;
  output?: string;
}

export function addReadCommand(program: Command): void {
  const output = new Option('-o, --output <file>', "save the file as the site sends it; needs a member's token");
  withCaller(program.command('read <url...>'))
    .description('read pages behind their logins, as an agent sees them')
    .option('--site <site>', 'which site, if several cover the URL')
    .addOption(new Option('--mode <mode>', 'how much of the page').choices(['auto', 'article', 'full']))
    .option('--find <text>', 'only the rows or sections that match')
    .option('--follow <pages>', 'read up to this many pages by their next link, and join their tables', wholeNumber)
    .option('--sql <select>', 'one SELECT over the tables t1, t2 and so on')
    .option('--changes', 'only what differs from the last read with this option')
    .option('--cursor <cursor>', 'go on where an earlier result ended')
    .option('--max-tokens <number>', `the size of a result, ${LIMITS.defaultTokens} by default`, wholeNumber)
    .option('--all', 'go on to the end of the page')
    .addOption(output.conflicts(['mode', 'find', 'follow', 'sql', 'changes', 'cursor', 'maxTokens', 'all']))
    .action(action(read));
}

async function read(context: Context<ReadOptions>, urls: string[]): Promise<void> {
  const { site, mode, find, follow, sql, changes, cursor, all, output } = context.options;
  if (output !== undefined) return download(context, urls, output);
  const { maxTokens = all ? LIMITS.maxTokens : undefined } = context.options;
  const asked = { ...(urls.length > 1 ? { urls } : { url: urls[0] }), site, mode, find, follow, sql, changes };
  const readFrom = (from: string | undefined): Promise<ToolResult> =>
    callTool(context, 'authenticated_fetch', { ...asked, cursor: from, max_tokens: maxTokens });
  const earlier: string[] = [];
  let result = await readFrom(cursor);
  while (all && result.next !== undefined) {
    // The last line only says how to get the rest.
    earlier.push(result.text.slice(0, result.text.lastIndexOf('\n') + 1));
    result = await readFrom(result.next);
  }
  await showResult(context, { ...result, text: earlier.join('') + result.text });
}

async function download(
  { client, options, show }: Context<ReadOptions>,
  [url = '', ...more]: string[],
  file: string,
): Promise<void> {
  if (more.length > 0) throw new KeyporterError('invalid_request', '--output saves one file. Give one URL.');
  const reply = await client.call('POST /api/v1/files', { body: { url, site: options.site, agent: options.agent } });
  const bytes = await saveFile(file, reply.body);
  if (reply.isMasked) note(MASKED_FILE);
  show({ file, bytes, ...(reply.isMasked && { masked: true }) }, `Saved ${file} (${bytes} bytes).`);
}
