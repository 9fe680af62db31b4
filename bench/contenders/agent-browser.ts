import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Account,
  CHROMIUM,
  elementOf,
  formMoves,
  lookUntil,
  Mcp,
  type Move,
  NO_OUTSIDE_NAMES,
  peerFile,
  type Reader,
  refIn,
} from './contender.ts';

/** Its sign-in answers before the site has. */
const SIGN_IN_MS = 1500;

/** @param options.savedLogin Whether to try its own sign-in before filling the form as an agent would. */
export async function startAgentBrowser({ savedLogin = true } = {}): Promise<Reader> {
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

  const leave = (): Promise<string> => call('open', { url: 'about:blank' });
  const fillForm = (): Promise<string> => open(account.signInUrl).then(() => act(formMoves(account)));

  async function signOut(): Promise<void> {
    await call('cookies_clear');
    await leave();
  }

  /** Its own sign-in may report success where it failed. */
  async function trySavedLogin({ signInUrl: url, login, form }: Account): Promise<boolean> {
    if (!form) return false;
    await call('auth_save', { name: 'bench', url, ...login });
    await call('auth_login', { name: 'bench' }).catch(() => undefined);
    await sleep(SIGN_IN_MS);
    return !(await snapshot()).includes(`button "${form.submit}"`);
  }

  return {
    name: 'agent-browser',
    mcp,
    mark: home,
    open,
    act,
    snapshot,
    signOut,
    leave,
    lookFor: (wanted, latest) => lookUntil(latest, [wanted], snapshot),
    async use(next, keepsOthers) {
      account = next;
      if (!keepsOthers) await signOut();
      savedLoginWorks = savedLogin && (await trySavedLogin(account));
      if (!account.form) await call('set_credentials', account.login);
      else if (!savedLoginWorks) await fillForm().then(() => sleep(SIGN_IN_MS));
      await leave();
    },
    async signInAndOpen() {
      if (!savedLoginWorks) return fillForm();
      await call('auth_login', { name: 'bench' });
      return snapshot();
    },
    async read(url, awaited) {
      await call('open', { url });
      // Asking for the text again and again is no quicker.
      await call('wait_for_text', { text: awaited });
      return call('get_text', { selector: 'body' });
    },
    async close() {
      await call('close', { all: true });
      await mcp.client.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
