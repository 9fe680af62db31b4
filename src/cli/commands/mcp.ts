import type { Command } from 'commander';
import { KeyporterError } from '../../contract/errors.ts';
import { action, type Context } from '../action.ts';
import { findConnection, givenToken } from '../connection.ts';
import { explain, isOutage } from '../failure.ts';
import { agentLink } from '../mcp/agent-link.ts';
import { Bridge, type StandIn } from '../mcp/bridge.ts';
import { note } from '../output.ts';
import { runnable } from '../own-command.ts';
import { agentNeeded } from '../tool-call.ts';

export function addMcpCommand(program: Command, standIn: StandIn): void {
  program
    .command('mcp')
    .description("serve MCP over stdio, with the agent's token in KEYPORTER_TOKEN or with --agent")
    .option('--agent <agent>', 'obtain a token for this agent, and end it on exit')
    .action(action((context: Context<{ agent?: string }>) => serveMcp(context, standIn)));
}

async function serveMcp({ options: { agent, gateway } }: Context<{ agent?: string }>, standIn: StandIn): Promise<void> {
  if (agent === undefined && !givenToken(process.env)) throw agentNeeded();
  const link = agentLink(() => findConnection(gateway, process.env), agent);
  const leave = (): Promise<void> => link.close().then(() => process.exit());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, leave);
  process.stdout.removeAllListeners('error').on('error', leave);
  await link.connection().catch(bearOutage);
  const inOutage: StandIn = (request, { code, message }) =>
    standIn(request, new KeyporterError(code, runnable(message)));
  await new Bridge(link, inOutage, (line) => process.stdout.write(`${line}\n`)).relay(process.stdin);
  await link.close();
}

/** A wrong token or name ends the command. A gateway that is down may yet start. */
function bearOutage(error: unknown): void {
  const { code, message } = explain(error);
  if (!isOutage(code)) throw error;
  note(runnable(message));
}
