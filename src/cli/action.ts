import type { Command } from 'commander';
import type { Client, Operation, Reply } from '../client/client.ts';
import { clientFor, findConnection } from './connection.ts';
import { print, toJson } from './output.ts';
import { runnable } from './own-command.ts';

/** The options that every command takes. */
export interface GlobalOptions {
  json?: boolean;
  gateway?: string;
}

/** What a command works with. */
export interface Context<Options = unknown> {
  options: Options & GlobalOptions;
  /** Found on first use, so a command that needs no gateway runs without one. */
  readonly client: Client;
  /** Prints the command's result: `value` under `--json`, otherwise `text`. */
  show(value: unknown, text: string): void;
  /** `show` for what a site, a mail or a model wrote, in which no command is respelled. */
  showContent(value: unknown, text: string): void;
}

export type Action = (this: Command) => Promise<void>;

/**
 * Makes a commander action of a function that takes the context and then the command's arguments.
 *
 * @example site.command('reset <site>').action(action(async ({ client, show }, id: string) => { … }));
 */
export function action<Options, Arguments extends unknown[]>(
  run: (context: Context<Options>, ...commandArguments: Arguments) => Promise<void>,
): Action {
  return function () {
    const options = this.optsWithGlobals() as Options & GlobalOptions;
    let client: Client | undefined;
    const context: Context<Options> = {
      options,
      get client() {
        client ??= clientFor(findConnection(options.gateway, process.env));
        return client;
      },
      show: (value, text) => context.showContent(value, runnable(text)),
      showContent: (value, text) => print(options.json ? toJson(value) : text),
    };
    return run(context, ...(this.processedArgs as Arguments));
  };
}

/** The action that makes one call, with the command's argument in its path, and shows the reply. */
export function showing<Key extends Operation>(
  operation: Key,
  describe: (reply: Reply<Key>, argument: string) => string,
): Action {
  return action(async ({ client, show }, id: string) => {
    const reply = await client.call(operation, ...([{ id, name: id }] as never));
    show(reply, describe(reply, id));
  });
}
