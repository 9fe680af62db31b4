// npm run bench -- [name ...] [--line loopback|far] [--rounds count] [--app name] [--playwright] [--data folder]
//   [--pages count] [--verbose]
import { cpus } from 'node:os';
import { timed } from './measure.ts';
import { readOptions } from './options.ts';

const options = readOptions();
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of options.suites) {
  console.log(`\n## ${name}\n`);
  const ms = await timed(async () => (await import(`./${name}.ts`)).run(options));
  console.log(`${name} took ${Math.round(ms / 1000)} s.`);
}
