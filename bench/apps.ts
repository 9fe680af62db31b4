import { browserTools, onEachLine, printRaces, race, withContenders } from './contenders/race.ts';
import type { Row } from './measure.ts';
import type { Options } from './options.ts';
import { withApp } from './real-app.ts';
import { djangoTask, finishTurn, giteaTask, type RealTask, type Turn } from './real-tasks.ts';

/** Real tasks in real applications, beside the peers: from a signed-in browser, and starting signed out. */
export async function run(options: Options): Promise<void> {
  printRaces([
    ...(await withApp('django-admin', (app) => raceTask(djangoTask(app), options))),
    ...(await withApp('sso', (app) => raceTask(giteaTask(app), options))),
  ]);
}

function raceTask({ name, account, next }: RealTask, options: Options): Promise<Row[]> {
  const { lines, rounds = 3 } = options;
  let turn: Turn;
  const prepare = async (): Promise<void> => {
    turn = next();
  };
  const proof = (): string => turn.proof;
  return withContenders(browserTools(options), (contenders) =>
    onEachLine(contenders, account, lines, async (entrants) => {
      const signedOut = await race(entrants, {
        name: `${name}, signed out`,
        rounds,
        prepare: (contender) => contender.signOut().then(prepare),
        perform: (contender, { url }) => contender.signInAndOpen(url).then(() => finishTurn(contender, turn)),
        proof,
      });
      const signedIn = await race(entrants, {
        name: `${name}, signed in`,
        rounds,
        prepare,
        perform: (contender, { url }) => contender.open(url).then(() => finishTurn(contender, turn)),
        proof,
      });
      return [...signedIn, ...signedOut];
    }),
  );
}
