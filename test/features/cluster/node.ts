import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '../../../src/client/client.ts';
import { BIN, environment } from '../../cli/command.ts';

/** What the nodes of one installation have in common. */
export const sharedSettings = (databaseUrl: string) => ({
  KEYPORTER_DATABASE_URL: databaseUrl,
  KEYPORTER_MASTER_KEY: randomBytes(32).toString('hex'),
  KEYPORTER_OWNER_TOKEN: randomBytes(16).toString('hex'),
  KEYPORTER_ALLOW_PRIVATE: '127.0.0.0/8',
  KEYPORTER_DRAIN: '0',
});

/** The built gateway, in a process and a home of its own. */
export async function startNode(settings: ReturnType<typeof sharedSettings>) {
  const home = mkdtempSync(join(tmpdir(), 'keyporter-test-'));
  const env = environment({ ...settings, KEYPORTER_HOME: home });
  const child = spawn(process.execPath, [BIN, 'serve', '--json', '--port', '0', '--smtp-port', '0'], { env });
  const logged: string[] = [];
  child.stderr.on('data', (chunk) => logged.push(String(chunk)));
  const exited = once(child, 'exit');
  const failed = exited.then(() => Promise.reject(new Error(`The node did not start: ${logged.join('')}`)));
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), failed]);
  const { url, smtpPort } = JSON.parse(line) as { url: string; smtpPort: number };
  const as = (token: string) => new Client({ url, token });
  return {
    url,
    smtpPort,
    logged,
    as,
    owner: as(settings.KEYPORTER_OWNER_TOKEN),
    async close(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      await exited;
      rmSync(home, { recursive: true, force: true });
    },
  };
}

export type TestNode = Awaited<ReturnType<typeof startNode>>;
