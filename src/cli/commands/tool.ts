import type { Command } from 'commander';
import { action, type Context } from '../action.ts';
import { type CallerOptions, callTool, readJson, showResult, withCaller } from '../tool-call.ts';

export function addToolCommand(program: Command): void {
  withCaller(program.command('tool <name> [arguments]'))
    .description('call any tool as an agent would, with its arguments as JSON (- for standard input)')
    .option('-o, --output <file>', "where to save the result's picture")
    .action(action(call));
}

async function call(context: Context<CallerOptions>, name: string, json = '{}'): Promise<void> {
  await showResult(context, await callTool(context, name, await readJson(json, '{"site":"shop"}')));
}
