// One target in a process of its own: trial.ts TARGET SECONDS SEED FOLDER
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KeyporterError } from '../../src/contract/errors.ts';
import { mutate, pick, seeded } from './mutate.ts';
import { SECRET } from './samples.ts';
import { TARGETS } from './targets.ts';

export interface Tally {
  inputs: number;
  refused: number;
  slowestMs: number;
  /** Each kind of failure, and the file with the first input that caused it. */
  failures: Record<string, string>;
}

/** In CPU time, for inputs of a few hundred kilobytes at most. */
const SLOW_MS = 1000;

const [name = '', seconds, seed, folder = '.'] = process.argv.slice(2);
const target = TARGETS[name];
if (!target) throw new Error(`There is no target "${name}".`);
const { read, samples } = target;
const random = seeded(Number(seed));
const tally: Tally = { inputs: 0, refused: 0, slowestMs: 0, failures: {} };

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function note(failure: string, input: Buffer): void {
  if (tally.failures[failure]) return;
  tally.failures[failure] = join(folder, `input-${tally.inputs}`);
  writeFileSync(tally.failures[failure], input);
}

async function shownOf(input: Buffer): Promise<string> {
  try {
    return String(await read(input, random));
  } catch (error) {
    if (error instanceof KeyporterError) tally.refused++;
    else note(`crash: ${String(error).slice(0, 60)}`, input);
    return String(error);
  }
}

// The samples themselves come first, which also loads whatever is loaded lazily.
for (const sample of samples) await shownOf(Buffer.from(sample, 'latin1'));
for (const end = cpuMs() + Number(seconds) * 1000; cpuMs() < end; tally.inputs++) {
  const input = Buffer.from(mutate(pick(samples, random), random), 'latin1');
  // If this input hangs the process or fills its memory, it is the one that is left here.
  writeFileSync(join(folder, 'last-input'), input);
  const start = cpuMs();
  if ((await shownOf(input)).includes(SECRET)) note('leak', input);
  const took = cpuMs() - start;
  if (took > SLOW_MS) note('slow', input);
  tally.slowestMs = Math.max(tally.slowestMs, Math.round(took));
}
writeFileSync(join(folder, 'tally.json'), JSON.stringify(tally));
