// npx tsx bench/fuzz.ts [CPU seconds for each parser] [seed] [parser ...]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TARGETS } from './fuzzing/targets.ts';
import type { Tally } from './fuzzing/trial.ts';

const HEAP_MB = 512;
const TRIAL = fileURLToPath(new URL('./fuzzing/trial.ts', import.meta.url));

/** Fuzzes one parser in a process with a memory cap and a deadline. Inputs that fail are left in a temporary folder. */
function fuzz(name: string, seconds: number, seed: number): Tally {
  const folder = mkdtempSync(join(tmpdir(), 'keyporter-fuzz-'));
  const options = [`--max-old-space-size=${HEAP_MB}`, '--import', 'tsx', TRIAL, name, `${seconds}`, `${seed}`, folder];
  const { status, error } = spawnSync(process.execPath, options, { timeout: (30 + 10 * seconds) * 1000 });
  if (status !== 0) {
    const failures = { [error ? 'hang' : 'out of memory or fatal error']: join(folder, 'last-input') };
    return { inputs: Number.NaN, refused: Number.NaN, slowestMs: Number.NaN, failures };
  }
  const tally: Tally = JSON.parse(readFileSync(join(folder, 'tally.json'), 'utf8'));
  if (Object.keys(tally.failures).length === 0) rmSync(folder, { recursive: true });
  return tally;
}

function printTable(seconds: number, seed: number, names: string[]): void {
  console.log(`Seed ${seed}, ${seconds} s of CPU for each parser, ${HEAP_MB} MB of heap\n`);
  console.log(
    '| Parser | Inputs | Refused | Slowest, CPU ms | Crashes, slow inputs and leaks |\n|---|---|---|---|---|',
  );
  for (const name of names.length > 0 ? names : Object.keys(TARGETS)) {
    const { inputs, refused, slowestMs, failures } = fuzz(name, seconds, seed);
    const found = Object.entries(failures).map(([failure, file]) => `${failure} (${file})`);
    if (found.length > 0) process.exitCode = 1;
    console.log(`| ${name} | ${inputs} | ${refused} | ${slowestMs} | ${found.join('; ') || 'none'} |`);
  }
}

/** Runs every parser on mutated inputs, and looks for crashes, slow inputs and leaks of a planted secret. */
export async function run(): Promise<void> {
  printTable(5, 1, []);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [seconds = '5', seed = '1', ...names] = process.argv.slice(2);
  printTable(Number(seconds), Number(seed), names);
}
