import { promisify } from 'node:util';
import { deflate, inflateSync } from 'node:zlib';
import { z } from 'zod';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { VERSION } from '../../contract/version.ts';
import type { Core } from '../../core/core.ts';
import type { Database } from '../../core/store/database.ts';
import { ensureKnown } from '../../core/store/migrate.ts';
import { openSnapshot } from '../../core/store/snapshot.ts';
import { generateKey, type Key } from '../../core/vault/key.ts';
import { type Binding, seal, unseal } from '../../core/vault/seal.ts';
import { type Batch, type Contents, readContents } from './copy.ts';

/**
 * A backup is lines of text. The first is a header, with a key of its own under the master key. Each further line is a
 * deflated batch of rows, sealed under that key and bound to the header and to its line number; the last holds null.
 * So a line that is changed, moved or missing does not go unnoticed.
 */
const FORMAT = 1;
const Header = z.object({
  keyporterBackup: z.number(),
  version: z.string(),
  createdAt: z.string(),
  migrations: z.array(z.string()),
  keyId: z.string(),
  key: z.string(),
});
type Header = z.output<typeof Header>;

export type Backup = Contents & Pick<Header, 'version' | 'createdAt'>;

export interface BackupParts extends Core {
  /** Puts a key under the master key. Nothing here can take one out. */
  wrapKey(db: Database, binding: Binding, key: Key): Promise<string>;
}

/** Whoever restores has the master key. */
interface Unwrapper {
  keyFor(wrapped: string): Promise<unknown>;
  unwrap(binding: Binding, wrapped: string): Promise<Key>;
}

/** One moment of the whole store, while the gateway goes on serving. */
export async function* writeBackup({ db, wrapKey }: BackupParts): AsyncGenerator<string> {
  const snapshot = await openSnapshot(db);
  try {
    yield* backupLines((binding, key) => wrapKey(snapshot.db, binding, key), await readContents(snapshot.db));
  } finally {
    await snapshot.close();
  }
}

export async function* backupLines(
  wrap: (binding: Binding, key: Key) => Promise<string> | string,
  { migrations, batches }: Contents,
): AsyncGenerator<string> {
  const key = generateKey(newId('backup'));
  const wrapped = await wrap(keyBinding(key.id), key);
  const facts: Header = {
    keyporterBackup: FORMAT,
    version: VERSION,
    createdAt: timestamp(),
    migrations,
    keyId: key.id,
    key: wrapped,
  };
  const header = JSON.stringify(facts);
  let number = 0;
  const line = async (batch: Batch | null): Promise<string> => {
    const packed = await promisify(deflate)(JSON.stringify(batch), { level: 1 });
    return `${seal(key, lineBinding(header, ++number), new Secret(packed.toString('base64')))}\n`;
  };
  yield `${header}\n`;
  for await (const batch of batches) yield await line(batch);
  yield await line(null);
}

/** Refuses at once what is no backup, too new, or under another master key. Damage is thrown by `batches`. */
export async function readBackup(lines: AsyncIterator<string>, masters: Unwrapper): Promise<Backup> {
  const header: string = (await lines.next()).value ?? '';
  const { version, createdAt, migrations, keyId, key: wrapped } = parseHeader(header);
  await masters.keyFor(wrapped);
  const key = await masters.unwrap(keyBinding(keyId), wrapped).catch(() => {
    throw damagedBackup('is damaged in line 1');
  });
  async function* batches(): AsyncGenerator<Batch> {
    for (let number = 1; ; number++) {
      const { done, value } = await lines.next();
      if (done) throw damagedBackup('is cut short');
      const batch = openLine(key, header, number, value);
      if (!batch) return;
      yield batch;
    }
  }
  return { version, createdAt, migrations, batches: batches() };
}

function parseHeader(line: string): Header {
  const format = /^\{"keyporterBackup":(\d+)/.exec(line)?.[1];
  if (!format) throw damagedBackup('does not start as one that `keyporter backup` wrote');
  if (Number(format) > FORMAT) {
    throw new KeyporterError('database_too_new', 'This backup was written by a newer Keyporter. Upgrade Keyporter.');
  }
  let header: Header;
  try {
    header = Header.parse(JSON.parse(line));
  } catch {
    throw damagedBackup('is damaged in line 1');
  }
  ensureKnown(header.migrations);
  return header;
}

function openLine(key: Key, header: string, number: number, line: string): Batch | null {
  try {
    const packed = Buffer.from(unseal(key, lineBinding(header, number), line).reveal(), 'base64');
    return JSON.parse(inflateSync(packed).toString());
  } catch {
    throw damagedBackup(`is damaged or cut short in line ${number + 1}`);
  }
}

function keyBinding(keyId: string): Binding {
  return { workspaceId: '', purpose: 'backup', rowId: keyId };
}

function lineBinding(header: string, number: number): Binding {
  return { workspaceId: '', purpose: header, rowId: String(number) };
}

function damagedBackup(what: string): KeyporterError {
  return new KeyporterError(
    'backup_damaged',
    `The backup ${what}, and nothing was changed. Use another copy or an earlier backup.`,
  );
}
