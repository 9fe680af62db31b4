import { realpathSync } from 'node:fs';
import { keyporterHome } from '../../client/local-gateway.ts';
import {
  httpSnippets,
  type Launch,
  type Snippet,
  stdioSnippets,
  TOKEN_PLACEHOLDER,
} from '../../client/mcp-settings.ts';
import { givenToken } from '../connection.ts';
import { shellWord } from '../output.ts';

/** The lines that connect common MCP clients to an agent. None holds the token, so it is printed only once. */
export function clientSettings(agent: string, gatewayUrl: string, env: NodeJS.ProcessEnv): string {
  const launch = launchFor(agent, gatewayUrl, env);
  return [
    `To connect an MCP client, paste its lines. Where they say ${TOKEN_PLACEHOLDER}, put the token.`,
    '',
    'Over stdio',
    ...(launch.env?.KEYPORTER_TOKEN ? [] : [entry('Claude Code', claudeCommand(launch))]),
    ...stdioSnippets(launch).map(describe),
    '',
    'Over HTTP',
    ...httpSnippets(gatewayUrl, TOKEN_PLACEHOLDER).map(describe),
  ].join('\n');
}

/** Whole paths, because desktop applications do not get the shell's PATH. */
function launchFor(agent: string, gatewayUrl: string, env: NodeJS.ProcessEnv): Launch {
  const command = process.execPath;
  const mcp = [realpathSync(process.argv[1] ?? ''), 'mcp'];
  if (givenToken(env))
    return { command, args: [...mcp, '--gateway', gatewayUrl], env: { KEYPORTER_TOKEN: TOKEN_PLACEHOLDER } };
  const home = env.KEYPORTER_HOME ? { env: { KEYPORTER_HOME: keyporterHome(env) } } : {};
  return { command, args: [...mcp, '--agent', agent], ...home };
}

function claudeCommand({ command, args, env = {} }: Launch): string {
  const variables = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  return ['claude', 'mcp', 'add', 'keyporter', ...variables, '--', command, ...args].map(shellWord).join(' ');
}

function describe({ files, text }: Snippet): string {
  const clients = Object.entries(files).map(([client, file]) => `${client} (${file})`);
  return entry(clients.join(', '), ...text.split('\n'));
}

function entry(clients: string, ...lines: string[]): string {
  return [`  ${clients}`, ...lines].join('\n    ');
}
