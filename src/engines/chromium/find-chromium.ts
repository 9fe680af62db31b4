import { accessSync, constants, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { KeyporterError } from '../../contract/errors.ts';
import { snapOf } from './snap.ts';
import { installAdvice } from './start-advice.ts';
import { thisSystem } from './system.ts';

const SHELL_NAMES = ['chromium-headless-shell', 'chrome-headless-shell', 'headless_shell'];
const FULL_NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'chrome',
  'microsoft-edge',
  'msedge',
];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Google Chrome for Testing', 'Microsoft Edge'];
const WINDOWS_FOLDERS = ['Google/Chrome/Application', 'Chromium/Application', 'Microsoft/Edge/Application'];

/**
 * The paths of the Chromiums to try, the best first: the headless shell is faster and smaller, and a snap is slow to
 * start. One that a person has named is the only one.
 *
 * @param options.setting The value of KEYPORTER_BROWSER, which is read from the environment when left out.
 * @param options.visible Asks for a browser that can show a window, which the shell cannot.
 */
export function findChromiums(options: { setting?: string; visible?: boolean } = {}): [string, ...string[]] {
  const { setting = process.env.KEYPORTER_BROWSER, visible = false } = options;
  const folders = searchFolders();
  if (setting && !(visible && /headless.shell/.test(setting))) {
    const chosen = [setting, ...programsIn(folders, [setting])].find(isProgram);
    if (chosen) return [resolve(chosen)];
    throw new KeyporterError(
      'browser_missing',
      `KEYPORTER_BROWSER names ${setting}, which is not a program. Correct it.`,
    );
  }
  const names = visible ? FULL_NAMES : [...SHELL_NAMES, ...FULL_NAMES];
  const apps = folders.flatMap((folder) => MAC_APPS.map((app) => join(folder, `${app}.app/Contents/MacOS`, app)));
  const found = onceEach([...programsIn(folders, names), ...apps].filter(isProgram).map((path) => resolve(path)));
  const [best, ...others] = [...found.filter((path) => !snapOf(path)), ...found.filter(snapOf)];
  if (best) return [best, ...others];
  throw new KeyporterError('browser_missing', `No Chromium was found. ${installAdvice(thisSystem(), visible)}`);
}

/** Many names and folders of the PATH are links to one program. */
function onceEach(paths: string[]): string[] {
  const programs = paths.map((path) => realpathSync(path));
  return paths.filter((_, index) => programs.indexOf(programs[index] ?? '') === index);
}

function searchFolders(): string[] {
  const { PATH = '', PROGRAMFILES, LOCALAPPDATA, 'PROGRAMFILES(X86)': programFiles32 } = process.env;
  const windows = [PROGRAMFILES, programFiles32, LOCALAPPDATA].flatMap((root) =>
    root ? WINDOWS_FOLDERS.map((folder) => join(root, folder)) : [],
  );
  const mac = ['/Applications', join(homedir(), 'Applications')];
  return [...PATH.split(delimiter).filter(Boolean), ...mac, ...windows, ...playwrightFolders()];
}

/** Playwright keeps each build in `ms-playwright/chromium-<revision>/<platform>/`. The newest comes first. */
function playwrightFolders(): string[] {
  const { PLAYWRIGHT_BROWSERS_PATH, LOCALAPPDATA, XDG_CACHE_HOME = join(homedir(), '.cache') } = process.env;
  const cache = process.platform === 'darwin' ? join(homedir(), 'Library/Caches') : (LOCALAPPDATA ?? XDG_CACHE_HOME);
  const builds = foldersIn(PLAYWRIGHT_BROWSERS_PATH ?? join(cache, 'ms-playwright'));
  return builds.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })).flatMap(foldersIn);
}

function foldersIn(parent: string): string[] {
  try {
    const entries = readdirSync(parent, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map((entry) => join(parent, entry.name));
  } catch {
    // It is missing, or another user's, as after `sudo npx playwright install`.
    return [];
  }
}

function programsIn(folders: string[], names: string[]): string[] {
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix)));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
