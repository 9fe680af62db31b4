import { startApp } from '../test/apps/app.ts';
import type { Account, Contender, Move } from './contenders/contender.ts';
import { printRaces, race, withContenders } from './contenders/race.ts';

interface RealTask {
  name: string;
  account: Account;
  /** What an agent does after each look at the page. */
  stages(): Move[][];
  proof(): string;
}

const click = (role: string, name: string): Move => ({ action: 'click', role, name });
const type = (name: string, text: string): Move => ({ action: 'type', role: 'textbox', name, text });

/** Real tasks in real applications, beside both peers: from a signed-in browser, and starting signed out. */
export async function run(): Promise<void> {
  const tasks = [await djangoTask(), await giteaTask()];
  await withContenders(async (contenders) => {
    const rows = [];
    for (const { name, account, stages, proof } of tasks) {
      const finish = async (contender: Contender): Promise<string> => {
        let seen = '';
        for (const moves of stages()) seen = await contender.act(moves);
        return seen;
      };
      for (const contender of contenders) await contender.use(account);
      const signedOut = await race(contenders, {
        name: `${name}, signed out`,
        rounds: 5,
        prepare: (contender) => contender.signOut(),
        perform: (contender) => contender.signInAndOpen(account.url).then(() => finish(contender)),
        proof,
      });
      const signedIn = await race(contenders, {
        name: `${name}, signed in`,
        rounds: 5,
        perform: (contender) => contender.open(account.url).then(() => finish(contender)),
        proof,
      });
      rows.push(...signedIn, ...signedOut);
    }
    printRaces(rows);
  });
}

async function djangoTask(): Promise<RealTask> {
  const app = await startApp('django-admin');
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
async function giteaTask(): Promise<RealTask> {
  const app = await startApp('sso');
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
