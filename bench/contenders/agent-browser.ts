import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Account,
  CHROMIUM,
  type Contender,
  elementOf,
  formMoves,
  lookUntil,
  Mcp,
  type Move,
  NO_OUTSIDE_NAMES,
  peerFile,
  refIn,
} from './contender.ts';

export async function startAgentBrowser(): Promise<Contender> {
  const binary = peerFile(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  chmodSync(binary, 0o755);
  const home = mkdtempSync(join(tmpdir(), 'ab-'));
  const mcp = await Mcp.start(binary, ['mcp', '--tools', 'all'], {
    PATH: process.env.PATH ?? '',
    HOME: home,
    AGENT_BROWSER_EXECUTABLE_PATH: CHROMIUM,
    AGENT_BROWSER_ARGS: [NO_OUTSIDE_NAMES, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])].join('\n'),
    AGENT_BROWSER_NO_VERSION_CHECK: '1',
  });
  const call = (tool: string, input = {}): Promise<string> => mcp.call(`agent_browser_${tool}`, input);
  let account: Account;
  let savedLoginWorks = true;
  let seen = '';

  async function snapshot(session?: string): Promise<string> {
    seen = await call('snapshot', { interactive: false, session });
    return seen;
  }

  async function open(url: string, session?: string): Promise<string> {
    await call('open', { url, session });
    return snapshot(session);
  }

  /** Several moves go in one batch, which is its quickest way. */
  async function act(moves: Move[]): Promise<string> {
    await lookUntil(seen, moves.map(elementOf), snapshot);
    const commands = moves.map((move) => [
      move.action === 'type' ? 'fill' : move.action,
      `@${refIn(seen, move)}`,
      ...(move.text === undefined ? [] : [move.text]),
    ]);
    await (commands.length > 1
      ? call('batch', { commands, bail: true })
      : call('click', { selector: commands[0]?.[1] }));
    return snapshot();
  }

  return {
    name: 'agent-browser',
    mcp,
    mark: home,
    open,
    act,
    snapshot,
    async use(next) {
      account = next;
      await call('auth_save', { name: 'bench', url: account.signInUrl, ...account.login });
      await call('auth_login', { name: 'bench' }).catch(() => undefined);
      await sleep(2000);
      savedLoginWorks = !(await snapshot()).includes(`textbox "${account.form.password}`);
    },
    async signOut() {
      await call('cookies_clear');
      await call('open', { url: 'about:blank' });
    },
    async signInAndOpen() {
      if (!savedLoginWorks) return open(account.signInUrl).then(() => act(formMoves(account)));
      await call('auth_login', { name: 'bench' });
      return snapshot();
    },
    async close() {
      await call('close', { all: true });
      await mcp.client.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
