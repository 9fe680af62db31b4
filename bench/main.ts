// npm run bench -- [name ...] [--data folder]
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';

/** Each is a file here that exports `run`. The others take minutes, so they run only when named. */
const USUAL = ['start', 'reads', 'browser', 'memory', 'pages', 'forms', 'runner'];
const OTHERS = ['apps', 'load', 'faults', 'nodes', 'console', 'fuzz'];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { data: { type: 'string' } } });
const unknown = positionals.filter((name) => ![...USUAL, ...OTHERS].includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark "${unknown[0]}". Choose from: ${[...USUAL, ...OTHERS].join(', ')}.`);
  process.exit(1);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : USUAL) {
  console.log(`\n## ${name}\n`);
  await (await import(`./${name}.ts`)).run(values);
}
