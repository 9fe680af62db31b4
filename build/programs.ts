// Gets the programs that npm cannot: Chromium for `npm start`, and with `--tests` all that the tests drive.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findChromium } from '../src/engines/chromium/find-chromium.ts';

interface Program {
  debianPackage: string;
  /** Playwright's name for a build that can be downloaded without root. */
  download?: string;
  isPresent(): boolean;
}

const HEADLESS: Program = {
  debianPackage: 'chromium-headless-shell',
  download: 'chromium-headless-shell',
  isPresent: () => hasChromium(false),
};

const FOR_TESTS: Program[] = [
  HEADLESS,
  { debianPackage: 'chromium', download: 'chromium', isPresent: () => hasChromium(true) },
  { debianPackage: 'xvfb', isPresent: () => process.platform !== 'linux' || starts('Xvfb', '-help') },
  { debianPackage: 'xdotool', isPresent: () => process.platform !== 'linux' || starts('xdotool', '--version') },
  { debianPackage: 'postgresql', isPresent: () => existsSync('/usr/lib/postgresql') || starts('initdb', '--version') },
];

/** A downloaded Chromium may lack system libraries, so finding it is not enough. */
function hasChromium(visible: boolean): boolean {
  try {
    const path = findChromium({ visible });
    return process.platform !== 'linux' || starts(path, '--version');
  } catch {
    return false;
  }
}

function starts(program: string, flag: string): boolean {
  return spawnSync(program, [flag], { stdio: 'ignore' }).status === 0;
}

function run(command: string): void {
  console.error(`> ${command}`);
  spawnSync(command, {
    shell: true,
    stdio: ['ignore', 2, 2],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

function stillMissing(programs: Program[]): Program[] {
  return programs.filter((program) => !program.isPresent());
}

function packagesOf(programs: Program[]): string {
  return programs.map(({ debianPackage }) => debianPackage).join(' ');
}

let missing = stillMissing(process.argv.includes('--tests') ? FOR_TESTS : [HEADLESS]);
if (missing.length > 0 && process.getuid?.() === 0 && starts('apt-get', '--version')) {
  run(`apt-get update -qq; apt-get install -y -qq --no-install-recommends ${packagesOf(missing)}`);
  missing = stillMissing(missing);
}
const downloads = missing.flatMap(({ download }) => download ?? []);
if (downloads.length > 0 && !process.env.KEYPORTER_BROWSER) {
  run(`npx --no playwright-core install ${downloads.join(' ')}`);
  missing = stillMissing(missing);
}
if (missing.length > 0) {
  const packages = packagesOf(missing);
  console.error(`Missing: ${packages}. What needs them will fail until they are installed. On Debian, run:`);
  console.error(`  sudo apt-get install ${packages}`);
}
