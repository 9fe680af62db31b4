import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KeyporterError } from '../contract/errors.ts';
import { Secret } from '../contract/secret.ts';
import { hasVault } from '../records/keyring.ts';
import type { Database } from '../store/database.ts';
import { exportKey, generateKey, importKey, type Key } from '../vault/key.ts';
import { writePrivateFile } from './private-file.ts';
import type { Settings } from './settings.ts';

const MASTER = 'master';

/** Finds the master key. One is made only for a database that has never had one: a lost key is never papered over. */
export async function loadMasterKey(settings: Settings, db: Database): Promise<Key> {
  if (settings.masterKey) return importKey(MASTER, settings.masterKey);
  const file = settings.masterKeyFile ?? join(settings.home, 'master.key');
  if (existsSync(file)) return importKey(MASTER, new Secret(readFileSync(file, 'utf8')));
  if (settings.masterKeyFile || (await hasVault(db))) {
    throw new KeyporterError(
      'master_key_missing',
      `The master key is missing: there is no ${file}, and nothing was changed. Put the key back, or give it as ` +
        'KEYPORTER_MASTER_KEY or KEYPORTER_MASTER_KEY_FILE. Without it the stored logins cannot be opened.',
    );
  }
  const key = generateKey(MASTER);
  writePrivateFile(file, `${exportKey(key).reveal()}\n`);
  return key;
}
