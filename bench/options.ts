import { parseArgs } from 'node:util';
import { LINES, type LineName } from './line.ts';

/** Each is a file here that exports `run`. The others take minutes, so they run only when named. */
const USUAL = ['start', 'reads', 'browser', 'memory', 'pages', 'forms', 'runner'];
const OTHERS = [
  'apps',
  'drawn',
  'digest',
  'data',
  'procedures',
  'interfaces',
  'fidelity',
  'load',
  'faults',
  'nodes',
  'console',
  'fuzz',
  'targets',
  'prompt-cache',
  'sign-ins',
];

export interface Options {
  suites: string[];
  /** The folder of labelled pages and forms, or for `targets` of any pages. */
  data?: string;
  lines: LineName[];
  /** The applications that were asked for. Each suite knows its own. */
  apps?: string[];
  /** How many pages of each application `fidelity` compares, in place of its own number. */
  pages?: number;
  /** Whether `fidelity` lists each page, with the words of those that miss, and `targets` each snapshot. */
  verbose: boolean;
  /** Timed repetitions of each race, in place of its own number. */
  rounds?: number;
  /** Whether @playwright/mcp races too, which takes three times as long. */
  playwright: boolean;
}

export function readOptions(): Options {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      data: { type: 'string' },
      line: { type: 'string', multiple: true },
      app: { type: 'string', multiple: true },
      rounds: { type: 'string' },
      pages: { type: 'string' },
      verbose: { type: 'boolean', default: false },
      playwright: { type: 'boolean', default: false },
    },
  });
  return {
    suites: choose('benchmark', [...USUAL, ...OTHERS], positionals.length > 0 ? positionals : USUAL),
    data: values.data,
    lines: choose('line', Object.keys(LINES) as LineName[], values.line),
    apps: values.app,
    pages: countOf('--pages', values.pages),
    verbose: values.verbose,
    rounds: countOf('--rounds', values.rounds),
    playwright: values.playwright,
  };
}

function countOf(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  return /^[1-9]\d*$/.test(value) ? Number(value) : refuse(`${flag} takes a number from 1 up.`);
}

/** The names that were asked for, or all of them. An unknown one ends the program. */
export function choose<Name extends string>(
  kind: string,
  known: readonly Name[],
  asked: readonly string[] = known,
): Name[] {
  return asked.map(
    (name) =>
      known.find((one) => one === name) ?? refuse(`There is no ${kind} "${name}". Choose from: ${known.join(', ')}.`),
  );
}

function refuse(message: string): never {
  console.error(message);
  process.exit(1);
}
