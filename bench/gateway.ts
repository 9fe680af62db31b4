import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Client } from '../src/client/client.ts';
import { readLocalGateway } from '../src/client/local-gateway.ts';

export const BIN = resolve(import.meta.dirname, '../dist/keyporter.js');

export interface BuiltGateway {
  url: string;
  pid: number;
  /** Under which the command finds this gateway. */
  env: Record<string, string>;
  owner: Client;
  close(signal?: NodeJS.Signals): Promise<void>;
}

/** The built `keyporter serve`, with default settings but for loopback being open. A home that is given is kept. */
export async function startBuiltGateway(settings: Record<string, string> = {}): Promise<BuiltGateway> {
  const home = settings.KEYPORTER_HOME ?? mkdtempSync(join(tmpdir(), 'keyporter-bench-'));
  const env = { PATH: process.env.PATH ?? '', KEYPORTER_HOME: home, KEYPORTER_LOG_LEVEL: 'warn', ...settings };
  const flags = ['--port', '0', '--smtp-port', '0', '--allow-private', '127.0.0.0/8', '--json'];
  const child = spawn(process.execPath, [BIN, 'serve', ...flags], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const started = await Promise.race([once(child.stdout, 'data'), exited.then(() => undefined)]);
  const local = readLocalGateway(home);
  if (!local || local.pid !== child.pid || !started) throw new Error('The gateway did not start.');
  return {
    ...local,
    env,
    owner: new Client(local),
    async close(signal) {
      child.kill(signal);
      await exited;
      if (!settings.KEYPORTER_HOME) rmSync(home, { recursive: true });
    },
  };
}
