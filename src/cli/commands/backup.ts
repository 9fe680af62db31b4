import type { Command } from 'commander';
import { KeyporterError } from '../../contract/errors.ts';
import { action, type Context } from '../action.ts';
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
  if (options.gateway) {
    throw new KeyporterError(
      'invalid_request',
      "A restore cannot go through --gateway. Run it on the gateway's machine.",
    );
  }
  const restored = await restore(file, options);
  const what = `${restored.rows} rows, saved at ${restored.createdAt} by Keyporter ${restored.version}`;
  show(
    restored,
    options.check ? `The backup is whole: ${what}.` : `Restored ${what}. Start it with \`keyporter serve\`.`,
  );
}
