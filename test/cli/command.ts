import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** The built command, which `npm test` brings up to date first. */
export const BIN = resolve('dist/keyporter.js');

/** This process's environment without the developer's own Keyporter. */
export function environment(settings = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^KEYPORTER_(?!BROWSER)/.test(name));
  return { ...Object.fromEntries(inherited), KEYPORTER_HOME: join(tmpdir(), 'keyporter-no-home'), ...settings };
}

export function start(args: string[], env = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { env: environment(env) });
  onTestFinished(() => void child.kill());
  return child;
}

/** Runs `keyporter` to its end, with no terminal. */
export async function keyporter(args: string[], env = {}, input: string | Buffer = '') {
  const child = start(args, env);
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, stderr, status, json: () => JSON.parse(stdout) };
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'keyporter-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Settings under which the command finds this gateway as the local one. */
export function localTo(url: string, token = 'owner-token', home = temporaryFolder()) {
  writeFileSync(join(home, 'gateway.json'), JSON.stringify({ url, token, pid: process.pid }), { mode: 0o600 });
  return { KEYPORTER_HOME: home };
}
