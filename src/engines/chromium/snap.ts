import { readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

const LARGEST_SCRIPT = 16 * 1024;

/** The snap that a program starts, if any. It is a link to `snap` itself, or a script such as Ubuntu's `chromium-browser`. */
export function snapOf(program: string): string | undefined {
  try {
    if (basename(realpathSync(program)) === 'snap') return basename(program).split('.')[0];
    if (statSync(program).size > LARGEST_SCRIPT) return undefined;
    return /^\s*exec\s+\S*\/snap\/bin\/([\w-]+)/m.exec(readFileSync(program, 'utf8'))?.[1];
  } catch {
    // Starting it will say what is wrong with it.
    return undefined;
  }
}

/** A snap has a /tmp of its own and may not read hidden folders of the home. This one is the same inside and outside. */
export function sharedFolderOf(snap: string): string {
  return join(homedir(), 'snap', snap, 'common');
}
