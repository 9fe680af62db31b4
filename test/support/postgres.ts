import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { serve } from './http.ts';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65_534;
/** PostgreSQL refuses to run as root. */
const USER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export function program(name: string) {
  const version = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort().at(-1) : undefined;
  return version ? join(DEBIAN, version, 'bin', name) : name;
}

export async function query(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

/** A new empty database on a server. Its default order of text is not that of the bytes, as on most servers. */
export async function createDatabase(serverUrl: string) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  await query(serverUrl, `create database ${name} template template0 locale_provider icu icu_locale 'en-US'`);
  return new URL(name, serverUrl).href;
}

/** A PostgreSQL server of its own, in a temporary folder and on a spare loopback port. */
export async function startPostgres({
  durable = false,
  tls = undefined as { key: string; cert: string } | undefined,
} = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'keyporter-postgres-'));
  const [data, passwordFile, password] = [
    join(folder, 'data'),
    join(folder, 'password'),
    randomBytes(12).toString('hex'),
  ];
  writeFileSync(passwordFile, password);
  if (USER) for (const path of [folder, passwordFile]) chownSync(path, NOBODY, NOBODY);
  const options = { ...USER, cwd: folder };
  const settings = ['-U', 'keyporter', '-A', 'password', '--pwfile', passwordFile, '-E', 'UTF8', '--no-locale', '-N'];
  const setup = spawn(program('initdb'), ['-D', data, ...settings], options);
  const [complaint, [status]] = await Promise.all([text(setup.stderr), once(setup, 'exit')]);
  if (status !== 0) throw new Error(`initdb failed: ${complaint}`);

  for (const [name, pem] of Object.entries(tls ? { 'server.key': tls.key, 'server.crt': tls.cert } : {})) {
    writeFileSync(join(data, name), pem, { mode: 0o600 });
    if (USER) chownSync(join(data, name), NOBODY, NOBODY);
  }

  const { port, close } = await serve(() => undefined);
  await close();
  const url = `postgres://keyporter:${password}@127.0.0.1:${port}/postgres`;
  let stop = async () => {};
  async function start() {
    const flags = [
      '-D',
      data,
      '-p',
      `${port}`,
      '-h',
      '127.0.0.1',
      '-k',
      '',
      '-c',
      `fsync=${durable}`,
      '-c',
      `ssl=${!!tls}`,
    ];
    const server = spawn(program('postgres'), flags, { ...options, stdio: 'ignore' });
    const exited = once(server, 'exit');
    stop = async () => void (await Promise.all([exited, server.kill('SIGINT')]));
    while (!(await query(url, 'select 1').catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error('PostgreSQL did not start');
      await sleep(50);
    }
  }
  await start();
  return {
    url,
    password,
    start,
    stop: () => stop(),
    newDatabase: () => createDatabase(url),
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type TestPostgres = Awaited<ReturnType<typeof startPostgres>>;
