import { DRAWN_APP_NAMES } from '../test/apps/app.ts';
import type { Reader } from './contenders/contender.ts';
import { type Entrant, printRaces } from './contenders/race.ts';
import { type Read, raceOnApp } from './drawn-app.ts';
import type { Row } from './measure.ts';
import { choose, type Options } from './options.ts';

/** A fetch of the data behind a script-drawn page, beside the peer's open and read of that page. */
export async function run(options: Options): Promise<void> {
  const rows: Row[] = [];
  for (const name of choose('application', DRAWN_APP_NAMES, options.apps))
    rows.push(...(await raceOnApp(name, options, findData)));
  printRaces(rows);
}

/** As an agent would: it reads the page once, and tries the addresses that the result names. */
async function findData({ contender, account, line }: Entrant<Reader>, word: string): Promise<Read> {
  const page = await contender.read(account.url, word);
  const named = /^It loaded data from (.*?) \. /m.exec(page)?.[1]?.split(' , ') ?? [];
  let data: string | undefined;
  for (const url of named) if (!data && (await contender.read(url, word)).includes(word)) data = url;
  if (!data) console.log(`No GET has the data of ${account.url} (${line.label}), so its page is read.\n`);
  return (reader, url, word) => reader.read(reader === contender ? (data ?? url) : url, word);
}
