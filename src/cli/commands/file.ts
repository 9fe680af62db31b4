import { lstat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { FileSummary } from '../../contract/api/files.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { sizeInWords } from '../../contract/file-name.ts';
import { action, type Context } from '../action.ts';
import { destroy } from '../destroy.ts';
import { saveFile } from '../files.ts';
import { note, shellWord, table } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { FILE_ID, MASKED_FILE, putFile } from '../stored-files.ts';
import { wholeNumber } from '../values.ts';

interface Among {
  agent?: string;
  run?: string;
}

const MOST_LISTED = 1000;
const CHOICES_SHOWN = 10;

export function addFileCommands(program: Command): void {
  const file = program.command('file').description('give files to runs, and get theirs');
  file
    .command('put <path>')
    .description('store a file for an agent or a run (- reads standard input)')
    .option('--agent <agent>', 'give it to your runs of this agent')
    .option('--run <run>', 'give it to the run with this id, or with --agent to those with this label')
    .option('--name <name>', "in place of the file's own")
    .action(action(put));
  among(file.command('get <file>'))
    .description('save a file, given by its id, handle or name')
    .option('-o, --output <path>', 'where to, or - for standard output; by default its own name, in this folder')
    .action(action(get));
  among(file.command('ls'))
    .description('list your files and those of your runs')
    .option('--limit <count>', 'how many', wholeNumber, 50)
    .action(action(list));
  withConfirm(among(file.command('rm <file>')))
    .description('delete a file')
    .action(action(remove));
}

function among(command: Command): Command {
  return command
    .option('--run <run>', 'among those of the run with this id or label')
    .option('--agent <agent>', "among this agent's");
}

async function put({ client, options, show }: Context<Among & { name?: string }>, path: string): Promise<void> {
  const file = await putFile(client, path, options);
  const stored = `Stored ${file.name} (${sizeInWords(file.bytes)})`;
  const use = file.handle
    ? `${stored} as ${file.handle}. Tell the agent that handle or the name; list_sites shows it both.`
    : `${stored} as ${file.id}. No agent has it yet: start a run with \`keyporter run AGENT TASK --file ${file.id}\`, ` +
      'or put it with --agent.';
  show(file, use);
}

async function get(context: Context<Among & { output?: string }>, wanted: string): Promise<void> {
  const { client, options, show } = context;
  const file = await find(context, wanted);
  const { body } = await client.call('GET /api/v1/files/{id}/content', { id: file.id });
  if (file.masked) note(MASKED_FILE);
  if (options.output === '-') return pipeline(body, process.stdout, { end: false });
  const path = options.output ?? (await freePath(file));
  const bytes = await saveFile(path, body);
  show({ ...file, file: path }, `Saved ${path} (${bytes} bytes).`);
}

/** A site or an agent chose the name, so it must neither replace a file nor become a hidden one that programs obey. */
async function freePath({ name }: FileSummary): Promise<string> {
  const path = name.replace(/^[.-]/, '_').replaceAll(':', '_');
  if (!(await lstat(path).catch(() => undefined))) return path;
  throw new KeyporterError('conflict', `${path} is there already. To replace it, add -o ${shellWord(path)}.`);
}

async function list({ client, options, show }: Context<Among & { limit: number }>): Promise<void> {
  const { agent, run, limit } = options;
  const files = await client.call('GET /api/v1/files', { query: { agent, run, limit } });
  const rows = files.map(({ id, handle, name, bytes, source, runId, expiresAt, gone, masked }) => ({
    id,
    handle,
    name,
    size: sizeInWords(bytes),
    from: source,
    run: runId,
    state: gone ?? `${masked ? 'masked, ' : ''}kept until ${expiresAt}`,
  }));
  show(files, table(rows, 'No files. Give one with `keyporter file put PATH --agent AGENT`.'));
}

async function remove(context: Context<Among & { yes?: boolean }>, wanted: string): Promise<void> {
  const { id, name } = await find(context, wanted);
  await destroy(context, `Delete ${name}?`, 'DELETE /api/v1/files/{id}', { id });
  context.show({ removed: id }, `Deleted ${name}.`);
}

/** Every run has a `file1`, so it never guesses among several. */
async function find({ client, options: { agent, run } }: Context<Among>, wanted: string): Promise<FileSummary> {
  if (FILE_ID.test(wanted)) return client.call('GET /api/v1/files/{id}', { id: wanted });
  const handle = /^file\d+$/.test(wanted) ? wanted : undefined;
  const listed = await client.call('GET /api/v1/files', { query: { agent, run, handle, limit: MOST_LISTED } });
  const fitting = listed.filter(({ name }) => handle ?? name === wanted);
  const kept = fitting.filter(({ gone }) => !gone);
  const [file, other] = handle || kept.length === 0 ? fitting : kept;
  if (!file) throw new KeyporterError('not_found', 'There is no such file. See `keyporter file ls`.');
  if (!other) return file;
  const choices = fitting.slice(0, CHOICES_SHOWN).map(({ id, name, createdAt }) => `${id} (${name}, ${createdAt})`);
  throw new KeyporterError('conflict', `Several files fit: ${choices.join(', ')}. Give an id, or add --run.`);
}
