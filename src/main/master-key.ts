import { exec } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { KeyporterError } from '../contract/errors.ts';
import { Secret } from '../contract/secret.ts';
import { hasVault } from '../core/keys/keyring.ts';
import type { Database } from '../core/store/database.ts';
import { exportKey, generateMasterKey, importMasterKeys, type Key, type MasterSource } from '../core/vault/key.ts';
import { removeDrafts, writePrivateFile } from './private-file.ts';
import type { Settings } from './settings.ts';

const COMMAND_MS = 60_000;

/** Finds the master key. One is made only for a database that has never had one: a lost key is never papered over. */
export async function loadMasterKey(settings: Settings, db: Database): Promise<MasterSource> {
  const source = masterSourceOf(settings);
  const file = defaultFile(settings);
  if (source.name === file && !existsSync(file) && !(await hasVault(db))) writeKeys(file, [generateMasterKey()]);
  return source;
}

export function masterSourceOf(settings: Settings): MasterSource {
  const { masterKey, masterKeyFile, masterKeyCommand, databaseUrl } = settings;
  if ([masterKey, masterKeyFile, masterKeyCommand].filter(Boolean).length > 1) {
    throw new KeyporterError(
      'invalid_setting',
      'Set only one of KEYPORTER_MASTER_KEY, KEYPORTER_MASTER_KEY_FILE and KEYPORTER_MASTER_KEY_COMMAND.',
    );
  }
  if (masterKey) return { name: 'KEYPORTER_MASTER_KEY', read: async () => importMasterKeys(masterKey) };
  if (masterKeyCommand) return { name: 'KEYPORTER_MASTER_KEY_COMMAND', read: () => runCommand(masterKeyCommand) };
  const file = masterKeyFile ?? defaultFile(settings);
  const source = { name: file, read: async () => readKeys(file) };
  // A file that the operator named may be put back from elsewhere, and other nodes have copies of their own.
  return masterKeyFile || databaseUrl ? source : { ...source, write: (keys) => writeKeys(file, keys) };
}

function defaultFile({ home }: Settings): string {
  return join(home, 'master.key');
}

function readKeys(file: string): Key[] {
  try {
    return importMasterKeys(new Secret(readFileSync(file, 'utf8')));
  } catch (error) {
    if (error instanceof KeyporterError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new KeyporterError(
      'master_key_missing',
      `The master key is missing: ${code === 'ENOENT' ? `there is no ${file}` : `${file} cannot be read (${code})`}, and nothing was changed. Put the key back, or give it as ` +
        'KEYPORTER_MASTER_KEY, or with KEYPORTER_MASTER_KEY_FILE or _COMMAND. Without it the stored logins cannot be opened.',
    );
  }
}

function writeKeys(file: string, keys: Key[]): void {
  removeDrafts(file);
  writePrivateFile(file, keys.map((key) => `${exportKey(key).reveal()}\n`).join(''));
}

/** Neither the command nor anything that it prints is repeated: each may hold a secret. */
async function runCommand(command: string): Promise<Key[]> {
  // A secret manager needs variables that only its owner knows, but none of the gateway's tokens or its database's password.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^KEYPORTER_(?!HOME$)/i.test(name)));
  const running = promisify(exec)(command, { env, timeout: COMMAND_MS, killSignal: 'SIGKILL' });
  running.child.stdin?.end();
  const { stdout } = await running.catch(({ code, killed }: { code: unknown; killed: boolean }) => {
    const how = killed ? `did not finish in ${COMMAND_MS / 1000} s` : `ended with status ${code}`;
    throw new KeyporterError(
      'master_key_missing',
      `KEYPORTER_MASTER_KEY_COMMAND ${how}, and nothing was changed. Run it as the gateway's user to see why.`,
    );
  });
  return importMasterKeys(new Secret(stdout));
}
