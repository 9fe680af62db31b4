import { lineAt } from '../../../contract/parse.ts';
import { invalidImport } from './import-text.ts';

/** V8 gives either the position of the fault, or the ten characters on each side of it. */
function faultPosition(text: string, message: string): number {
  const position = /in JSON at position (\d+)|after JSON at position (\d+)/.exec(message);
  if (position) return Number(position[1] ?? position[2]);
  const [, token = '', cut, excerpt] =
    /^Unexpected token '(.+?)', (\.\.\.)?"(.*)"(?:\.\.\.)? is not/s.exec(message) ?? [];
  if (excerpt === undefined) return text.trimEnd().length;
  return text.indexOf(excerpt) + (cut ? 10 : excerpt.indexOf(token));
}

/** `JSON.parse`, with an error that names the line. V8's own message quotes the text, and so must not get out. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = faultPosition(text, (error as Error).message);
    const cause =
      position >= text.trimEnd().length
        ? 'it ends too early, as if it was cut off'
        : 'look for a stray or missing comma, quote or bracket';
    throw invalidImport(`The JSON is broken on line ${lineAt(text, position)}: ${cause}. Export the session again.`);
  }
}
