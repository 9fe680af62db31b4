import type { Command } from 'commander';
import { KeyporterError } from '../../contract/errors.ts';
import { action, type Context, type GlobalOptions } from '../action.ts';
import { saveFile } from '../files.ts';

export interface RestoreOptions {
  check?: boolean;
  replace?: boolean;
}

export interface Restored {
  rows: number;
  version: string;
  createdAt: string;
}

type Restore = (file: string, options: RestoreOptions) => Promise<Restored>;

/** @param restore Works on the database itself, as no gateway may be running then. */
export function addBackupCommands(program: Command, restore: Restore): void {
  program
    .command('backup [file]')
    .description('save everything but the master key, while the gateway runs')
    .action(action(backUp));
  program
    .command('restore <file>')
    .description("put a backup into this machine's stopped gateway; - reads standard input")
    .option('--check', 'only check that it is whole and that the master key opens it')
    .option('--replace', 'delete the installation that is here')
    .action(action((context: Context<RestoreOptions>, file: string) => restoreFrom(context, file, restore)));
}

async function backUp({ client, show }: Context, named?: string): Promise<void> {
  const file = named ?? `keyporter-${new Date().toISOString().replace(/:|\.\d+/g, '')}.backup`;
  const { master } = await client.call('GET /api/v1/keys');
  const bytes = await saveFile(file, (await client.call('GET /api/v1/backup')).body);
  show(
    { file, bytes, masterKey: master.inUse },
    `Saved ${file} (${Math.ceil(bytes / 1024)} KB).\nOnly the master key ${master.inUse} opens it. Keep a copy of that, from ${master.source}, in another place.`,
  );
}

async function restoreFrom({ options, show }: Context<RestoreOptions>, file: string, restore: Restore): Promise<void> {
  ensureLocal('restore', options);
  const restored = await restore(file, options);
  const what = `${restored.rows} rows, saved at ${restored.createdAt} by Keyporter ${restored.version}`;
  show(
    restored,
    options.check ? `The backup is whole: ${what}.` : `Restored ${what}. Start it with \`keyporter serve\`.`,
  );
}

export interface Moved {
  rows: number;
  from: string;
  /** Where the master key is. */
  masterKey: string;
}

/** @param move Works on the databases themselves. The URL comes from a setting, as an argument shows in `ps`. */
export function addMoveCommand(program: Command, move: () => Promise<Moved>): void {
  program
    .command('move-to-postgres')
    .description("copy this machine's stopped gateway into the empty database at KEYPORTER_DATABASE_URL")
    .action(action((context: Context) => moveFrom(context, move)));
}

async function moveFrom({ options, show }: Context, move: () => Promise<Moved>): Promise<void> {
  ensureLocal('move', options);
  const moved = await move();
  show(
    moved,
    `Copied ${moved.rows} rows, and found each the same on reading it back.\n` +
      `Start every node with this KEYPORTER_DATABASE_URL and the master key from ${moved.masterKey}.\n` +
      `Once they work, delete ${moved.from}: nothing that is revoked from now on is revoked there.`,
  );
}

function ensureLocal(what: string, { gateway }: GlobalOptions): void {
  if (!gateway) return;
  throw new KeyporterError(
    'invalid_request',
    `A ${what} cannot go through --gateway. Run it on the gateway's machine.`,
  );
}
