import type { Launch } from './mcp-settings.ts';

/** How Keyporter is run on a machine where a plain `keyporter` would not do, as after only `npm start`. */
export interface OwnCommand {
  /** What a person types in place of `keyporter`. */
  line: string;
  /** The program and its first arguments. */
  launch: Pick<Launch, 'command' | 'args'>;
}

/** A message of Keyporter's own, with the commands that it names in backticks as they can be typed there. */
export function withOwnCommand(message: string, own: () => OwnCommand | undefined): string {
  return message.replace(/(?<=`)keyporter(?= )/g, (name) => own()?.line ?? name);
}
