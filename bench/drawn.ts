import { DRAWN_APP_NAMES } from '../test/apps/app.ts';
import { printRaces } from './contenders/race.ts';
import { type Read, raceOnApp } from './drawn-app.ts';
import type { Row } from './measure.ts';
import { choose, type Options } from './options.ts';

const readPage: Read = (reader, url, word) => reader.read(url, word);

/** A signed-in read of a page that scripts draw. */
export async function run(options: Options): Promise<void> {
  const rows: Row[] = [];
  for (const name of choose('application', DRAWN_APP_NAMES, options.apps))
    rows.push(...(await raceOnApp(name, options, async () => readPage)));
  printRaces(rows);
}
