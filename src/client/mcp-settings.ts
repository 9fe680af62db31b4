/** Stands where the token goes, when it is not known or must not be printed again. */
export const TOKEN_PLACEHOLDER = '<token>';

/** How an MCP client starts `keyporter mcp`. */
export interface Launch {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

export interface Snippet {
  /** The clients that take this text, each with the file that it goes in. */
  files: Record<string, string>;
  text: string;
}

const CLAUDE_CODE_AND_CURSOR = { 'Claude Code': '.mcp.json', Cursor: '~/.cursor/mcp.json' };

/** The settings of common MCP clients for stdio. `indent` spreads JSON over several lines. */
export function stdioSnippets(launch: Launch, indent = 0): Snippet[] {
  const files = { ...CLAUDE_CODE_AND_CURSOR, 'Claude Desktop': 'claude_desktop_config.json' };
  return [
    { files, text: JSON.stringify({ mcpServers: { keyporter: launch } }, null, indent) },
    ...editorSnippets({ type: 'stdio', ...launch }, launch, indent),
  ];
}

/** The settings of common MCP clients for Streamable HTTP. */
export function httpSnippets(gatewayUrl: string, token: string, indent = 0): Snippet[] {
  const server = { type: 'http', url: `${gatewayUrl}/mcp`, headers: { Authorization: `Bearer ${token}` } };
  return [
    { files: CLAUDE_CODE_AND_CURSOR, text: JSON.stringify({ mcpServers: { keyporter: server } }, null, indent) },
    ...editorSnippets(server, { url: server.url, http_headers: server.headers }, indent),
  ];
}

function editorSnippets(vsCode: object, codex: object, indent: number): Snippet[] {
  return [
    {
      files: { 'VS Code': '.vscode/mcp.json' },
      text: JSON.stringify({ servers: { keyporter: vsCode } }, null, indent),
    },
    { files: { Codex: '~/.codex/config.toml' }, text: ['[mcp_servers.keyporter]', ...tomlPairs(codex)].join('\n') },
  ];
}

/** JSON's strings and arrays are TOML's too; only tables differ. */
function tomlPairs(values: object): string[] {
  return Object.entries(values).map(([key, value]) => {
    const isTable = typeof value === 'object' && !Array.isArray(value);
    return `${key} = ${isTable ? `{ ${tomlPairs(value).join(', ')} }` : JSON.stringify(value)}`;
  });
}
