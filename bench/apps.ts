import type { App } from '../test/apps/app.ts';
import type { Account, Contender, Move } from './contenders/contender.ts';
import { browserTools, onEachLine, printRaces, race, withContenders } from './contenders/race.ts';
import type { Row } from './measure.ts';
import type { Options } from './options.ts';
import { withApp } from './real-app.ts';

interface RealTask {
  name: string;
  account: Account;
  /** What an agent does after each look at the page. */
  stages(): Move[][];
  proof(): string;
}

const click = (role: string, name: string): Move => ({ action: 'click', role, name });
const type = (name: string, text: string): Move => ({ action: 'type', role: 'textbox', name, text });

/** Real tasks in real applications, beside the peers: from a signed-in browser, and starting signed out. */
export async function run(options: Options): Promise<void> {
  printRaces([
    ...(await withApp('django-admin', (app) => raceTask(djangoTask(app), options))),
    ...(await withApp('sso', (app) => raceTask(giteaTask(app), options))),
  ]);
}

function raceTask({ name, account, stages, proof }: RealTask, options: Options): Promise<Row[]> {
  const { lines, rounds = 3 } = options;
  async function finish(contender: Contender): Promise<string> {
    let seen = '';
    for (const moves of stages()) seen = await contender.act(moves);
    return seen;
  }
  return withContenders(browserTools(options), (contenders) =>
    onEachLine(contenders, account, lines, async (entrants) => {
      const signedOut = await race(entrants, {
        name: `${name}, signed out`,
        rounds,
        prepare: (contender) => contender.signOut(),
        perform: (contender, { url }) => contender.signInAndOpen(url).then(() => finish(contender)),
        proof,
      });
      const signedIn = await race(entrants, {
        name: `${name}, signed in`,
        rounds,
        perform: (contender, { url }) => contender.open(url).then(() => finish(contender)),
        proof,
      });
      return [...signedIn, ...signedOut];
    }),
  );
}

function djangoTask(app: App): RealTask {
  let turn = 0;
  return {
    name: 'Django: find an order, change it, confirm',
    account: {
      url: app.protectedUrl,
      signInUrl: `${app.loginUrl}?next=${new URL(app.protectedUrl).pathname}`,
      login: { username: app.username, password: app.password },
      form: { username: 'Username', password: 'Password', submit: 'Log in' },
    },
    stages: () => [
      [type('Search', 'Chen Wei'), click('button', 'Search')],
      [click('link', '149')],
      [
        { action: 'select', role: 'combobox', name: 'Status:', text: turn++ % 2 ? 'paid' : 'shipped' },
        click('button', 'Save'),
      ],
    ],
    proof: () => 'was changed successfully',
  };
}

/** The Gitea behind the single sign-on application, since the peers cannot answer the other one's TOTP. */
function giteaTask(app: App): RealTask {
  const [origin] = app.signInOrigins;
  const path = `/${app.username}/plans/issues/new`;
  let comment = '';
  return {
    name: 'Gitea: open an issue, comment on it',
    account: {
      url: origin + path,
      signInUrl: `${origin}/user/login?redirect_to=${path}`,
      login: { username: app.username, password: app.password },
      form: { username: 'Username or Email Address', password: 'Password', submit: 'Sign In' },
    },
    stages() {
      comment = `-${Date.now()}`;
      return [
        [type('Title', 'Printer jam'), click('button', 'Create Issue')],
        // The entity reads as K only once the comment has been posted and drawn.
        [type('Leave a comment', `&#75;${comment}`), click('button', 'Comment')],
      ];
    },
    proof: () => `K${comment}`,
  };
}
