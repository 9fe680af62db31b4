// Gets the programs that npm cannot: Chromium for `npm start`, and with `--tests` all that the tests drive.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findChromiums } from '../src/engines/chromium/find-chromium.ts';
import { thisSystem } from '../src/engines/chromium/system.ts';

interface Program {
  debianPackage: string;
  /** Playwright's name for a build that can be downloaded without root. */
  download?: string;
  /** What is wrong with it, and what to do, if anything. */
  problem(): Promise<string | undefined>;
}

/** Has a file for each set of browsers of which one has started, so that an ordinary start tries none. */
const PROVEN = 'node_modules/.cache/keyporter';
const { platform, distributions } = thisSystem();

const HEADLESS: Program = {
  debianPackage: 'chromium-headless-shell',
  download: 'chromium-headless-shell',
  problem: () => problemOfChromium(false),
};

const FOR_TESTS: Program[] = [
  HEADLESS,
  { debianPackage: 'chromium', download: 'chromium', problem: () => problemOfChromium(true) },
  tool('xvfb', () => platform !== 'linux' || starts('Xvfb', '-help')),
  tool('xdotool', () => platform !== 'linux' || starts('xdotool', '--version')),
  tool('postgresql', () => existsSync('/usr/lib/postgresql') || starts('initdb', '--version')),
];

function tool(name: string, isPresent: () => boolean): Program {
  const how = distributions.includes('debian') ? `Run \`sudo apt-get install ${name}\`.` : 'Install it on the PATH.';
  return { debianPackage: name, problem: async () => (isPresent() ? undefined : `Some tests need ${name}. ${how}`) };
}

/** Finding one is not enough: it may lack libraries, or be denied its sandbox. */
async function problemOfChromium(visible: boolean): Promise<string | undefined> {
  try {
    const candidates = findChromiums({ visible });
    const state = [process.getuid?.(), ...candidates.map((path) => [path, statSync(path).mtimeMs])];
    const proof = join(PROVEN, createHash('sha256').update(JSON.stringify(state)).digest('hex'));
    if (existsSync(proof)) return undefined;
    const { tryChromium } = await import('../src/engines/chromium/try-chromium.ts');
    console.error(await tryChromium(candidates));
    mkdirSync(PROVEN, { recursive: true });
    writeFileSync(proof, '');
    return undefined;
  } catch (error) {
    return `Keyporter has no browser${visible ? ' with a window' : ''} yet. ${(error as Error).message}`;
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

async function problemsOf(programs: Iterable<Program>): Promise<Map<Program, string>> {
  const problems = new Map<Program, string>();
  for (const program of programs) {
    const problem = await program.problem();
    if (problem) problems.set(program, problem);
  }
  return problems;
}

// `npm start` is given the gateway's settings, keys among them, for which no installer has a use.
for (const name of Object.keys(process.env)) if (/^KEYPORTER_(?!BROWSER$)/i.test(name)) delete process.env[name];

let problems = await problemsOf(process.argv.includes('--tests') ? FOR_TESTS : [HEADLESS]);
// Ubuntu has no package of Chromium, and one unknown name would stop the others from being installed.
const packaged = [...problems.keys()].filter(({ download }) => !(download && distributions.includes('ubuntu')));
if (packaged.length > 0 && process.getuid?.() === 0 && distributions.includes('debian')) {
  const packages = packaged.map(({ debianPackage }) => debianPackage).join(' ');
  run(`apt-get update -qq; apt-get install -y -qq --no-install-recommends ${packages}`);
  problems = await problemsOf(problems.keys());
}
const downloads = [...problems.keys()].flatMap(({ download }) => download ?? []);
if (downloads.length > 0 && !process.env.KEYPORTER_BROWSER) {
  const withLibraries = process.getuid?.() === 0 && distributions.includes('debian') ? '--with-deps ' : '';
  run(`npx --no playwright-core install ${withLibraries}${downloads.join(' ')}`);
  problems = await problemsOf(problems.keys());
}
for (const problem of problems.values()) console.error(`\n${problem}\n`);
