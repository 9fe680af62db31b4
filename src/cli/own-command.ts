import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { keyporterHome } from '../client/local-gateway.ts';
import { type OwnCommand, withOwnCommand } from '../client/own-command.ts';
import { shellWord } from './output.ts';

/** npm and npx add such folders to the PATH of what they start, and of nothing else. */
const LENT_BY_NPM = /node_modules[\\/]\.bin[\\/]?$/;

const INSTALLED: OwnCommand = { line: 'keyporter', launch: { command: 'keyporter', args: [] } };

function findOwnCommand(): OwnCommand {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder && !LENT_BY_NPM.test(folder));
  if (folders.some((folder) => existsSync(join(folder, 'keyporter')))) return INSTALLED;
  const script = realpathSync(process.argv[1] ?? '');
  return { line: `node ${shellWord(script)}`, launch: { command: process.execPath, args: [script] } };
}

/** The command that reaches this gateway from another terminal. Windows has no one way to set a variable for it. */
export function gatewayCommand(): OwnCommand {
  const own = findOwnCommand();
  const home = keyporterHome(process.env);
  if (home === keyporterHome({}) || process.platform === 'win32') return own;
  return { ...own, line: `KEYPORTER_HOME=${shellWord(home)} ${own.line}` };
}

/** A message whose commands can be pasted into this terminal. */
export function runnable(message: string): string {
  return withOwnCommand(message, findOwnCommand);
}
