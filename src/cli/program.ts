import { Command, CommanderError } from 'commander';
import { KeyporterError } from '../contract/errors.ts';
import { VERSION } from '../contract/version.ts';
import type { GlobalOptions } from './action.ts';
import { explain } from './failure.ts';
import { note, print, toJson } from './output.ts';
import { runnable } from './own-command.ts';

/** The `keyporter` command, with the options that all its subcommands share. */
export function createProgram(): Command {
  return new Command('keyporter')
    .description('Lets AI agents use websites behind a login without seeing the password or the cookies')
    .version(VERSION)
    .option('--json', 'print the result, or the error, as JSON')
    .option('--gateway <url>', 'use this gateway, with the token in KEYPORTER_TOKEN')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
}

/** Runs the command line. A failure is printed with its code, and sets the exit status. */
export async function runProgram(program: Command): Promise<void> {
  process.stdout.on('error', leaveClosedPipe);
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = error instanceof CommanderError ? error.exitCode : 1;
    if (error instanceof CommanderError && /^commander\.(help|version)/.test(error.code)) return;
    const failure = error instanceof CommanderError ? usageFailure(error) : explain(error);
    if (program.opts<GlobalOptions>().json) print(toJson(failure.toProblem()));
    else note(`Error (${failure.code}): ${runnable(failure.message)}`);
    // What the command had opened, such as an unread download, must not keep it running.
    process.stdout.write('', () => process.stderr.write('', () => process.exit()));
  }
}

function usageFailure({ message }: CommanderError): KeyporterError {
  // Someone who tries `--password=…` must not find it repeated in a log.
  const cause = message.replace(/^error: /, '').replace(/^(unknown option '[^=']*)=.*/s, "$1'");
  return new KeyporterError('invalid_request', `${cause}\nAdd --help to see how the command is used.`);
}

/** The reader has what it wanted, as in `keyporter audit | head`. */
function leaveClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
}
