import Libsql from 'libsql';
import { type AnyAppName, type App, dataFile } from '../test/apps/app.ts';
import type { Account, Contender, Move } from './contenders/contender.ts';

/** One go at a task. */
export interface Turn {
  /** What differs from one go to the next. */
  values: Record<string, string>;
  /** What an agent does after each look at the page. */
  stages: Move[][];
  /** What the last page shows. */
  proof: string;
  /** Whether the application's database has exactly this change. */
  isStored(): boolean;
}

export interface RealTask {
  name: string;
  account: Account;
  next(): Turn;
}

const STATUSES = ['pending', 'paid', 'shipped', 'delivered', 'refunded'];
const GITEA_DATABASE = '../gitea/data/data/gitea.db';

const click = (role: string, name: string): Move => ({ action: 'click', role, name });
const type = (name: string, text: string): Move => ({ action: 'type', role: 'textbox', name, text });

export function query<Found>(name: AnyAppName, file: string, statement: string, ...values: unknown[]): Found[] {
  const database = new Libsql(dataFile(name, file));
  try {
    database.exec('pragma busy_timeout = 5000');
    return database.prepare(statement).all(values) as Found[];
  } finally {
    database.close();
  }
}

/** Does what follows the first page, and gives the last thing that the agent saw. */
export async function finishTurn(contender: Contender, { stages }: Turn): Promise<string> {
  let seen = '';
  for (const moves of stages) seen = await contender.act(moves);
  return seen;
}

export function djangoAccount({ protectedUrl: url, loginUrl, username, password }: App): Account {
  const form = { username: 'Username', password: 'Password', submit: 'Log in' };
  return { url, signInUrl: `${loginUrl}?next=${new URL(url).pathname}`, login: { username, password }, form };
}

/** The Gitea behind the single sign-on application, since the peers cannot answer the other one's TOTP. */
export function giteaAccount({ signInOrigins: [origin], username, password }: App, path: string): Account {
  const form = { username: 'Username or Email Address', password: 'Password', submit: 'Sign In' };
  const signInUrl = `${origin}/user/login?redirect_to=${path}`;
  return { url: origin + path, signInUrl, login: { username, password }, form };
}

export function djangoTask(app: App): RealTask {
  const orders = (): { id: number; customer: string; status: string }[] =>
    query('django-admin', 'db.sqlite3', 'select id, customer, status from shop_order order by id');
  let count = 0;
  return {
    name: 'Django: find an order, change it, confirm',
    account: djangoAccount(app),
    next() {
      const before = orders();
      // Those with three digits, since the peers find a link by the start of its name.
      const order = before[99 + ((count++ * 37) % 150)] as (typeof before)[number];
      const status = STATUSES[(STATUSES.indexOf(order.status) + 1) % STATUSES.length] as string;
      const after = JSON.stringify(before.map((each) => (each === order ? { ...each, status } : each)));
      return {
        values: { customer: order.customer, order: `${order.id}`, status },
        stages: [
          [type('Search', order.customer), click('button', 'Search')],
          [click('link', `${order.id}`)],
          [{ action: 'select', role: 'combobox', name: 'Status:', text: status }, click('button', 'Save')],
        ],
        proof: 'was changed successfully',
        isStored: () => JSON.stringify(orders()) === after,
      };
    },
  };
}

export function giteaTask(app: App): RealTask {
  const comments =
    "select content from comment where issue_id in (select id from issue where name = ?) and content <> ''";
  return {
    name: 'Gitea: open an issue, comment on it',
    account: giteaAccount(app, `/${app.username}/plans/issues/new`),
    next() {
      const mark = `-${Date.now()}`;
      // The entity reads as K only once the comment has been posted and drawn.
      const [title, comment] = [`Printer jam ${Date.now().toString(36)}`, `&#75;${mark}`];
      return {
        values: { title, comment },
        stages: [
          [type('Title', title), click('button', 'Create Issue')],
          [type('Leave a comment', comment), click('button', 'Comment')],
        ],
        proof: `K${mark}`,
        isStored: () =>
          query('sso', GITEA_DATABASE, 'select id from issue where name = ?', title).length === 1 &&
          query<{ content: string }>('sso', GITEA_DATABASE, comments, title)
            .map(({ content }) => content)
            .join() === comment,
      };
    },
  };
}
