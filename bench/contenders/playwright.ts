import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type Account,
  CHROMIUM,
  type Contender,
  elementOf,
  findRef,
  formMoves,
  lookUntil,
  Mcp,
  type Move,
  NO_OUTSIDE_NAMES,
  peerFile,
  refIn,
} from './contender.ts';

export async function startPlaywright(): Promise<Contender> {
  const home = mkdtempSync(join(tmpdir(), 'playwright-'));
  const launchOptions = {
    executablePath: CHROMIUM,
    headless: true,
    chromiumSandbox: process.getuid?.() !== 0,
    args: [NO_OUTSIDE_NAMES],
  };
  writeFileSync(
    join(home, 'config.json'),
    JSON.stringify({ browser: { browserName: 'chromium', isolated: true, launchOptions } }),
  );
  const flags = ['--config', 'config.json', '--caps', 'storage'];
  const env = { PATH: process.env.PATH ?? '', HOME: home };
  const mcp = await Mcp.start(process.execPath, [peerFile('@playwright/mcp/cli.js'), ...flags], env, home);
  let account: Account;
  let seen = '';

  async function snapshot(): Promise<string> {
    seen = await mcp.call('browser_snapshot');
    return seen;
  }

  async function open(url: string): Promise<string> {
    await mcp.call('browser_navigate', { url });
    return snapshot();
  }

  async function act(moves: Move[]): Promise<string> {
    await lookUntil(seen, moves.map(elementOf), snapshot);
    const fields = moves
      .filter(({ action }) => action !== 'click')
      .map((move) => ({
        name: move.name,
        target: refIn(seen, move),
        value: move.text,
        type: move.action === 'type' ? 'textbox' : 'combobox',
      }));
    if (fields.length > 0) await mcp.call('browser_fill_form', { fields });
    for (const move of moves.filter(({ action }) => action === 'click')) {
      // A button that was disabled until the form was filled has no ref yet.
      if (!findRef(seen, move)) await snapshot();
      await mcp.call('browser_click', { target: refIn(seen, move) });
    }
    return snapshot();
  }

  return {
    name: '@playwright/mcp',
    mcp,
    mark: home,
    open,
    act,
    snapshot,
    lookFor: (text, latest) => lookUntil(latest, [text], snapshot),
    async use(next) {
      account = next;
    },
    async signOut() {
      await mcp.call('browser_cookie_clear');
      await mcp.call('browser_navigate', { url: 'about:blank' });
    },
    signInAndOpen: () => open(account.signInUrl).then(() => act(formMoves(account))),
    async close() {
      await mcp.call('browser_close');
      await mcp.client.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
