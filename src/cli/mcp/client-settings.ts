import { realpathSync } from 'node:fs';
import { keyporterHome } from '../../client/local-gateway.ts';
import { givenToken } from '../connection.ts';
import { shellWord } from '../output.ts';

const TOKEN = '<token>';

interface Launch {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** The lines that connect common MCP clients to an agent. None holds the token, so it is printed only once. */
export function clientSettings(agent: string, gatewayUrl: string, env: NodeJS.ProcessEnv): string {
  const launch = launchFor(agent, gatewayUrl, env);
  const http = { url: `${gatewayUrl}/mcp`, headers: { Authorization: `Bearer ${TOKEN}` } };
  return [
    `To connect an MCP client, paste its lines. Where they say ${TOKEN}, put the token.`,
    '',
    'Over stdio',
    ...(launch.env?.KEYPORTER_TOKEN ? [] : [entry('Claude Code', claudeCommand(launch))]),
    entry(
      'Claude Code (.mcp.json), Claude Desktop (claude_desktop_config.json), Cursor (~/.cursor/mcp.json)',
      JSON.stringify({ mcpServers: { keyporter: launch } }),
    ),
    ...editorEntries('stdio', launch, launch),
    '',
    'Over HTTP',
    entry(
      'Claude Code (.mcp.json), Cursor (~/.cursor/mcp.json)',
      JSON.stringify({ mcpServers: { keyporter: { type: 'http', ...http } } }),
    ),
    ...editorEntries('http', http, { url: http.url, http_headers: http.headers }),
  ].join('\n');
}

/** Whole paths, because desktop applications do not get the shell's PATH. */
function launchFor(agent: string, gatewayUrl: string, env: NodeJS.ProcessEnv): Launch {
  const command = process.execPath;
  const mcp = [realpathSync(process.argv[1] ?? ''), 'mcp'];
  if (givenToken(env)) return { command, args: [...mcp, '--gateway', gatewayUrl], env: { KEYPORTER_TOKEN: TOKEN } };
  const home = env.KEYPORTER_HOME ? { env: { KEYPORTER_HOME: keyporterHome(env) } } : {};
  return { command, args: [...mcp, '--agent', agent], ...home };
}

function claudeCommand({ command, args, env = {} }: Launch): string {
  const variables = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  return ['claude', 'mcp', 'add', 'keyporter', ...variables, '--', command, ...args].map(shellWord).join(' ');
}

function editorEntries(type: string, vsCode: object, codex: object): string[] {
  return [
    entry('VS Code (.vscode/mcp.json)', JSON.stringify({ servers: { keyporter: { type, ...vsCode } } })),
    entry('Codex (~/.codex/config.toml)', '[mcp_servers.keyporter]', ...tomlPairs(codex)),
  ];
}

/** JSON's strings and arrays are TOML's too; only tables differ. */
function tomlPairs(values: object): string[] {
  return Object.entries(values).map(([key, value]) => {
    const isTable = typeof value === 'object' && !Array.isArray(value);
    return `${key} = ${isTable ? `{ ${tomlPairs(value).join(', ')} }` : JSON.stringify(value)}`;
  });
}

function entry(clients: string, ...lines: string[]): string {
  return [`  ${clients}`, ...lines].join('\n    ');
}
