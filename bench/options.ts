import { parseArgs } from 'node:util';
import { DRAWN_APP_NAMES, type DrawnAppName } from '../test/apps/app.ts';
import { LINES, type LineName } from './line.ts';

/** Each is a file here that exports `run`. The others take minutes, so they run only when named. */
const USUAL = ['start', 'reads', 'browser', 'memory', 'pages', 'forms', 'runner'];
const OTHERS = ['apps', 'drawn', 'load', 'faults', 'nodes', 'console', 'fuzz'];

export interface Options {
  suites: string[];
  /** The folder of labelled pages and forms. */
  data?: string;
  lines: LineName[];
  /** The applications of the `drawn` suite. */
  apps: DrawnAppName[];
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
      playwright: { type: 'boolean', default: false },
    },
  });
  if (values.rounds !== undefined && !/^[1-9]\d*$/.test(values.rounds)) refuse('--rounds takes a number from 1 up.');
  return {
    suites: choose('benchmark', [...USUAL, ...OTHERS], positionals.length > 0 ? positionals : USUAL),
    data: values.data,
    lines: choose('line', Object.keys(LINES) as LineName[], values.line),
    apps: choose('application', DRAWN_APP_NAMES, values.app),
    rounds: values.rounds === undefined ? undefined : Number(values.rounds),
    playwright: values.playwright,
  };
}

function choose<Name extends string>(kind: string, known: readonly Name[], asked: readonly string[] = known): Name[] {
  return asked.map(
    (name) =>
      known.find((one) => one === name) ?? refuse(`There is no ${kind} "${name}". Choose from: ${known.join(', ')}.`),
  );
}

function refuse(message: string): never {
  console.error(message);
  process.exit(1);
}
