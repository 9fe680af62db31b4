import { DRAWN_APP_NAMES, type DrawnAppName, showOnPage } from '../test/apps/app.ts';
import { startAgentBrowser } from './contenders/agent-browser.ts';
import type { Form, Reader } from './contenders/contender.ts';
import { startKeyporter } from './contenders/keyporter.ts';
import { onEachLine, printRaces, race, withContenders } from './contenders/race.ts';
import type { Row } from './measure.ts';
import { choose, type Options } from './options.ts';
import { withApp } from './real-app.ts';

const FORMS: Record<DrawnAppName, Form | undefined> = {
  minio: { username: 'Username', password: 'Password', submit: 'Login' },
  couchdb: { username: 'Username', password: 'Password', submit: 'Log In' },
  rabbitmq: { username: 'Username', password: 'Password', submit: 'Login' },
  syncthing: undefined,
  jupyter: { password: 'Password', submit: 'Log in' },
};

/** The peer's own sign-in waits 12 s for a navigation that these pages never make. */
const READERS: (() => Promise<Reader>)[] = [startKeyporter, () => startAgentBrowser({ savedLogin: false })];

/**
 * A signed-in read of a page that scripts draw, beside agent-browser with its warm cache. The server is given a new
 * word before every read, so a result that is empty or stale is void.
 */
export async function run(options: Options): Promise<void> {
  const rows: Row[] = [];
  for (const name of choose('application', DRAWN_APP_NAMES, options.apps)) rows.push(...(await readApp(name, options)));
  printRaces(rows);
}

function readApp(name: DrawnAppName, { lines, rounds = 3 }: Options): Promise<Row[]> {
  return withApp(name, ({ protectedUrl: url, loginUrl: signInUrl, username, password }) => {
    const account = { url, signInUrl, login: { username, password }, form: FORMS[name] };
    let word = '';
    return withContenders(READERS, (readers) =>
      onEachLine(readers, account, lines, (entrants) =>
        race(entrants, {
          name,
          rounds,
          prepare() {
            word = `fresh${crypto.randomUUID().slice(0, 8)}`;
            return showOnPage(name, word);
          },
          perform: (reader, { url }) => reader.read(url, word),
          proof: () => word,
          // A page that stayed open would poll, and opening it again at the same fragment would load nothing.
          finish: (reader) => reader.leave(),
        }),
      ),
    );
  });
}
