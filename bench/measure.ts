import { readdirSync, readFileSync } from 'node:fs';

export type Row = (string | number)[];

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** What each entrant measures in each round. They take turns, so that a drifting machine slows all alike. */
export async function takeTurns<Result>(
  entrants: (() => Promise<Result>)[],
  rounds: number,
  warmUps = 2,
): Promise<Result[][]> {
  const results = entrants.map((): Result[] => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [index, entrant] of entrants.entries()) {
      const result = await entrant();
      if (round >= 0) results[index]?.push(result);
    }
  }
  return results;
}

/** The median of what each entrant measures in turns. */
export async function inTurns(
  entrants: (() => Promise<number>)[],
  rounds: number,
  warmUps?: number,
): Promise<number[]> {
  return (await takeTurns(entrants, rounds, warmUps)).map(median);
}

export function printTable(header: string[], rows: Row[]): void {
  const cell = (value: string | number): string =>
    typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: value < 20 ? 1 : 0 }) : value;
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.map(cell).join(' | ')} |`);
  console.log();
}

export function ratio(ours = 0, theirs = 0): string {
  return `${(theirs / ours).toFixed(1)}x`;
}

/** A figure in kB from one of a process's files under /proc, as MB. 0 once the process has gone. */
export function memoryOf(pid: number | string, figure: 'Pss' | 'Rss'): number {
  return Number(new RegExp(`^${figure}:\\s+(\\d+)`, 'm').exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0) / 1024;
}

/** The proportional memory of every process that carries this mark in its environment, and of their descendants. */
export function markedMemory(mark: string): number {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const parents = new Map(pids.map((pid) => [pid, /^PPid:\s+(\d+)/m.exec(readProc(pid, 'status'))?.[1]]));
  const isMarked = (pid: string | undefined): boolean =>
    pid !== undefined && (readProc(pid, 'environ').includes(mark) || isMarked(parents.get(pid)));
  return pids.filter(isMarked).reduce((sum, pid) => sum + memoryOf(pid, 'Pss'), 0);
}

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
