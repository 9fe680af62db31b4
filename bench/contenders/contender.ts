import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/** A website, and how to get into it. */
export interface Account {
  url: string;
  signInUrl: string;
  login: { username: string; password: string };
  /** Left out where the site asks by HTTP Basic. */
  form?: Form;
}

/** A sign-in form's labels, for the peers that must be told which fields to fill. */
export interface Form {
  username?: string;
  password: string;
  submit: string;
}

/** What an agent does to an element that it knows by role and name from its last look at the page. */
export interface Move {
  action: 'click' | 'type' | 'select';
  role: string;
  name: string;
  text?: string;
}

/** One browser tool, driven over MCP on stdio as an agent would. Each method returns what the agent then sees. */
export interface Contender {
  name: string;
  mcp: Mcp;
  /** Found in the environment of its processes. */
  mark: string;
  /** @param keepsOthers Whether the earlier accounts stay signed in. */
  use(account: Account, keepsOthers?: boolean): Promise<void>;
  signOut(): Promise<void>;
  signInAndOpen(url: string): Promise<string>;
  /** @param browser Names a further isolated browser. */
  open(url: string, browser?: string): Promise<string>;
  act(moves: Move[]): Promise<string>;
  snapshot(): Promise<string>;
  /** A peer looks again until the text is there. Keyporter must have it in the answer that it gave. */
  lookFor(text: string, seen: string): Promise<string>;
  close(): Promise<void>;
}

/** A contender that is signed in once it has an account, and can give a page's text. */
export interface Reader extends Contender {
  /** @param awaited What a peer waits for. Keyporter is not told. */
  read(url: string, awaited: string): Promise<string>;
  /** Leaves the page that a read left open, and keeps the session and the cache. */
  leave(): Promise<unknown>;
}

/** Every contender drives this same binary. */
export const CHROMIUM = process.env.KEYPORTER_BROWSER ?? onPath('chromium-headless-shell');
export const NO_OUTSIDE_NAMES = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';

const PATIENCE_MS = 15_000;

function onPath(program: string): string {
  const found = process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`${program} is not on the PATH. Install it, or set KEYPORTER_BROWSER to a Chromium.`);
  return found;
}

/** An MCP session that keeps what it was told, so that calls and tokens can be counted. */
export class Mcp {
  readonly client = new Client({ name: 'bench', version: '0' });
  replies: string[] = [];

  static async start(command: string, args: string[], env: Record<string, string>, cwd?: string): Promise<Mcp> {
    const mcp = new Mcp();
    const transport = new StdioClientTransport({ command, args, env, cwd, stderr: 'ignore', maxBufferSize: 2 ** 27 });
    await mcp.client.connect(transport);
    return mcp;
  }

  async call(name: string, input: Record<string, unknown> = {}): Promise<string> {
    const { content, isError } = await this.client.callTool({ name, arguments: input });
    const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
    if (isError) throw new Error(`${name}: ${text.slice(0, 2000)}`);
    this.replies.push(text);
    return text;
  }
}

/** A file of one of the peers, which are installed at first use. */
export function peerFile(path: string): string {
  const folder = join(import.meta.dirname, '../peers');
  const file = join(folder, 'node_modules', path);
  if (!existsSync(file))
    execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder });
  return file;
}

/** Both peers print an element as `- link "Name" [ref=e12]`. */
export function elementOf({ role, name }: Move): string {
  return `${role} "${name}`;
}

export function findRef(snapshot: string, move: Move): string | undefined {
  const start = snapshot.indexOf(elementOf(move));
  return start < 0 ? undefined : /^.*?ref=(\w+)/.exec(snapshot.slice(start, start + 300))?.[1];
}

export function refIn(snapshot: string, move: Move): string {
  const ref = findRef(snapshot, move);
  if (!ref) throw new Error(`No ${move.role} "${move.name}" in:\n${snapshot.slice(0, 6000)}`);
  return ref;
}

/** A peer may answer before the page has come. An agent then looks again, until it sees what it needs. */
export async function lookUntil(seen: string, wanted: string[], look: () => Promise<string>): Promise<string> {
  let latest = seen;
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline && !wanted.every((text) => latest.includes(text))) latest = await look();
  return latest;
}

export function formMoves({ form, login }: Account): Move[] {
  if (!form) return [];
  const fill = (name: string | undefined, text: string): Move[] =>
    name ? [{ action: 'type', role: 'textbox', name, text }] : [];
  return [
    ...fill(form.username, login.username),
    ...fill(form.password, login.password),
    { action: 'click', role: 'button', name: form.submit },
  ];
}
