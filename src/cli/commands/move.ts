import type { Command } from 'commander';
import { KeyporterError } from '../../contract/errors.ts';
import { action, type Context } from '../action.ts';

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
  if (options.gateway) {
    throw new KeyporterError('invalid_request', "A move cannot go through --gateway. Run it on the gateway's machine.");
  }
  const moved = await move();
  show(
    moved,
    `Copied ${moved.rows} rows, and found each the same on reading it back.\n` +
      `Start every node with this KEYPORTER_DATABASE_URL and the master key from ${moved.masterKey}.\n` +
      `Once they work, delete ${moved.from}: nothing that is revoked from now on is revoked there.`,
  );
}
