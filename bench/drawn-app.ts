import { type DrawnAppName, showOnPage } from '../test/apps/app.ts';
import { startAgentBrowser } from './contenders/agent-browser.ts';
import type { Form, Reader } from './contenders/contender.ts';
import { startKeyporter } from './contenders/keyporter.ts';
import { type Entrant, onEachLine, race, withContenders } from './contenders/race.ts';
import type { Row } from './measure.ts';
import type { Options } from './options.ts';
import { withApp } from './real-app.ts';

const FORMS: Record<DrawnAppName, Form | undefined> = {
  minio: { username: 'Username', password: 'Password', submit: 'Login' },
  couchdb: { username: 'Username', password: 'Password', submit: 'Log In' },
  rabbitmq: { username: 'Username', password: 'Password', submit: 'Login' },
  syncthing: undefined,
  'node-red': { username: 'Username', password: 'Password', submit: 'Login' },
  jupyter: { password: 'Password', submit: 'Log in' },
};

/** The peer's own sign-in waits 12 s for a navigation that these pages never make. */
const READERS: (() => Promise<Reader>)[] = [startKeyporter, () => startAgentBrowser({ savedLogin: false })];

/** How a reader gets at the word that the application shows. */
export type Read = (reader: Reader, url: string, word: string) => Promise<string>;

/**
 * Races a read of an application that scripts draw, beside agent-browser with its warm cache. The server is given a new
 * word before every read, so a result that is empty or stale is void.
 *
 * @param learn Called before the race, with Keyporter and a word that is on the page.
 */
export function raceOnApp(
  name: DrawnAppName,
  { lines, rounds = 3 }: Options,
  learn: (ours: Entrant<Reader>, word: string) => Promise<Read>,
): Promise<Row[]> {
  return withApp(name, ({ protectedUrl: url, loginUrl: signInUrl, username, password }) => {
    const account = { url, signInUrl, login: { username, password }, form: FORMS[name] };
    let word = '';
    function prepare(): Promise<void> {
      word = `fresh${crypto.randomUUID().slice(0, 8)}`;
      return showOnPage(name, word);
    }
    return withContenders(READERS, (readers) =>
      onEachLine(readers, account, lines, async (entrants) => {
        await prepare();
        const read = await learn(entrants[0] as Entrant<Reader>, word);
        return race(entrants, {
          name,
          rounds,
          prepare,
          perform: (reader, { url }) => read(reader, url, word),
          proof: () => word,
          // A page that stayed open would poll, and opening it again at the same fragment would load nothing.
          finish: (reader) => reader.leave(),
        });
      }),
    );
  });
}
