// Brings a checkout up to date: the dependencies, then dist/. Each step is skipped when it is already done.
// This is plain JavaScript because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SOURCES = ['src', 'console', 'extension', 'build', 'package.json', 'package-lock.json', 'tsdown.config.ts'];
/** Written last, so a build that failed halfway does not count. */
const BUILT = 'dist/.built';

// `npm start` is given the gateway's settings, keys among them, for which no build tool has a use.
for (const name of Object.keys(process.env)) if (/^KEYPORTER_/i.test(name)) delete process.env[name];

function dependenciesAreInstalled() {
  const packagesIn = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {});
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

function lastChange(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => lastChange(join(path, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside);
}

/** Its output goes to standard error, as `npm pack` prints the file's name on standard output. */
function npm(command) {
  console.error(`> npm ${command}`);
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// Under `npm install --global` from a git URL, this inherits settings that would send the packages elsewhere.
if (!dependenciesAreInstalled()) {
  npm(
    'ci --global=false --location=project --prefix=. --include=dev --dry-run=false --ignore-scripts --no-audit --no-fund',
  );
}
if (SOURCES.some((path) => lastChange(path) > lastChange(BUILT)) || !existsSync('dist/keyporter.js')) {
  npm('run --global=false --location=project --prefix=. build');
  writeFileSync(BUILT, '');
}
