import type { Contender } from './contenders/contender.ts';
import { browserTools, type Entrant, onEachLine, printRaces, race, withContenders } from './contenders/race.ts';
import type { Row } from './measure.ts';
import type { Options } from './options.ts';
import { withApp } from './real-app.ts';
import { djangoTask, finishTurn, giteaTask, type RealTask, type Turn } from './real-tasks.ts';

const REPLAYS = 50;

/** The real tasks, done once and then run as procedures with other values, beside a peer that does them again. */
export async function run(options: Options): Promise<void> {
  printRaces([
    ...(await withApp('django-admin', (app) => raceTask(djangoTask(app), options))),
    ...(await withApp('sso', (app) => raceTask(giteaTask(app), options))),
  ]);
}

function replay({ mcp }: Contender, { values }: Turn): Promise<string> {
  return mcp.call('run_procedure', { name: 'task', arguments: values });
}

function raceTask(task: RealTask, options: Options): Promise<Row[]> {
  const { lines, rounds = 5 } = options;
  return withContenders(browserTools(options), (contenders) =>
    onEachLine(contenders, task.account, lines, async (entrants) => {
      const ours = entrants[0] as Entrant;
      let turn = task.next();
      await ours.contender.open(ours.account.url);
      await finishTurn(ours.contender, turn);
      await ours.contender.mcp.call('save_procedure', { name: 'task', parameters: turn.values });
      const rows = await race(entrants, {
        name: task.name,
        rounds,
        async prepare() {
          turn = task.next();
        },
        perform: (contender, { url }) =>
          contender === ours.contender
            ? replay(contender, turn)
            : contender.open(url).then(() => finishTurn(contender, turn)),
        proof: () => turn.proof,
      });
      await countRight(task, ours);
      return rows;
    }),
  );
}

async function countRight({ name, next }: RealTask, { contender, line }: Entrant): Promise<void> {
  let right = 0;
  for (let count = 0; count < REPLAYS; count++) {
    const turn = next();
    const text = await replay(contender, turn).catch((error: Error) => error.message);
    if (text.startsWith('Done') && turn.isStored()) right++;
    else console.error(`${JSON.stringify(turn.values)}: ${text.slice(0, 600)}\n`);
  }
  if (right < REPLAYS) process.exitCode = 1;
  console.log(`${name} (${line.label}): ${right} of ${REPLAYS} runs were right in the application's database.\n`);
}
