import type { Command } from 'commander';
import type { ToolResult } from '../contract/api/tools.ts';
import { KeyporterError } from '../contract/errors.ts';
import type { Context } from './action.ts';
import { givenToken } from './connection.ts';
import { readInput, saveFile } from './files.ts';
import { note } from './output.ts';

export interface CallerOptions {
  agent?: string;
  run?: string;
}

/** Adds the options that say who calls a tool. */
export function withCaller(command: Command): Command {
  return command
    .option('--agent <agent>', "act as this agent; not needed with an agent's own token in KEYPORTER_TOKEN")
    .option('--run <label>', 'join the run with this label; each run has its own browser');
}

/** Calls a tool as the agent that `--agent` names, or as the one whose token is in KEYPORTER_TOKEN. */
export function callTool(
  { client, options }: Context<CallerOptions>,
  tool: string,
  input: object = {},
): Promise<ToolResult> {
  const body = { run: options.run, ...input };
  if (options.agent !== undefined) {
    return client.call('POST /api/v1/agents/{id}/tools/{tool}', { id: options.agent, tool, body });
  }
  if (!givenToken(process.env)) throw agentNeeded();
  return client.tool(tool, body);
}

export function agentNeeded(): KeyporterError {
  return new KeyporterError(
    'invalid_request',
    "This command acts as an agent. Add --agent NAME, or put an agent's own token in KEYPORTER_TOKEN.",
  );
}

/** Prints a tool's result, and saves its picture if `--output` names a file. */
export async function showResult(
  { options, showContent }: Context<CallerOptions & { output?: string }>,
  result: ToolResult,
): Promise<void> {
  const { image, ...rest } = result;
  const { output: file, json } = options;
  if (image && file !== undefined) {
    await saveFile(file, [Buffer.from(image.data, 'base64')]);
    return showContent({ ...rest, file }, `${result.text}\nSaved the picture (${image.mimeType}) as ${file}.`);
  }
  showContent(result, result.text);
  if (image && !json) note(`The result has a picture (${image.mimeType}). Save it with -o FILE.`);
}

/** JSON given as an argument, or on standard input for `-`. */
export async function readJson(argument: string, example: string): Promise<object> {
  const text = argument === '-' ? new TextDecoder().decode(await readInput('-')) : argument;
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && Array.isArray(value) === example.startsWith('[') && value) return value;
  } catch {
    // The parser's message would quote the input.
  }
  // cmd.exe and Windows PowerShell each take the quotes out of JSON in their own way.
  const how =
    process.platform === 'win32' ? `${example} in a file, pipe that in with \`type\`, and give -` : `'${example}'`;
  throw new KeyporterError('invalid_request', `That is not JSON of the expected shape. Write it like ${how}.`);
}
