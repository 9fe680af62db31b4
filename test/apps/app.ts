import { execFile } from 'node:child_process';
import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Libsql from 'libsql';

/** The applications that every read is held to. */
export const READ_APP_NAMES = [
  'code-server',
  'couchdb',
  'deluge',
  'django-admin',
  'django-allauth',
  'dokuwiki',
  'gitea',
  'minio',
  'nagios',
  'node-red',
  'phpmyadmin',
  'rabbitmq',
  'roundcube',
  'sso',
  'syncthing',
  'thelounge',
  'transmission',
  'wagtail',
] as const;

/** Those whose sessions a test can end. */
export const APP_NAMES = [
  'django-admin',
  'django-allauth',
  'dokuwiki',
  'gitea',
  'node-red',
  'sso',
  'syncthing',
] as const;
export type AppName = (typeof APP_NAMES)[number];

/** Those whose protected page is drawn by script, and can be made to show a new word. */
export const DRAWN_APP_NAMES = ['minio', 'couchdb', 'rabbitmq', 'syncthing', 'jupyter', 'node-red'] as const;
export type DrawnAppName = (typeof DRAWN_APP_NAMES)[number];

export type AnyAppName = (typeof READ_APP_NAMES)[number] | DrawnAppName | 'okta' | 'django-allauth-sudo';

export interface App {
  url: string;
  loginUrl: string;
  protectedUrl: string;
  signupUrl?: string;
  username: string;
  password: string;
  totpSecret?: string;
  /** Text that only a signed-in reader sees. */
  marker: string;
  signInOrigins: string[];
  /** As a site takes it. Some applications ask for a password only. */
  login: { username?: string; password: string; totpSecret?: string };
  /** Takes it down, unless it was running before it was asked for. */
  close(): Promise<void>;
}

/** What a script prints. */
type Description = Omit<App, 'signInOrigins' | 'login' | 'close'> & { wasUp: boolean };

const HOME = process.env.APPS_HOME ?? '/tmp/real-apps';
const run = (name: AnyAppName, args: string[], env = {}) =>
  promisify(execFile)(join(import.meta.dirname, 'scripts', name), args, {
    env: { ...process.env, ...env },
    maxBuffer: 2 ** 26,
  });

/** Installs, seeds and starts a real application on loopback. One that is already up is left as it is. */
export async function bringUp(name: AnyAppName, env: Record<string, string> = {}): Promise<App> {
  const { wasUp, ...app }: Description = JSON.parse((await run(name, ['up'], env)).stdout);
  return {
    ...app,
    signInOrigins: name === 'sso' ? [`http://localhost:${Number(new URL(app.url).port) + 1}`] : [],
    login: { username: app.username || undefined, password: app.password, totpSecret: app.totpSecret },
    close: async () => (wasUp ? undefined : takeDown(name, env)),
  };
}

async function takeDown(name: AnyAppName, env = {}): Promise<void> {
  await run(name, ['down'], env);
}

/** Changes the data on the server, so that the protected page shows this word in place of the last one. */
export async function showOnPage(name: DrawnAppName, word: string): Promise<void> {
  await run(name, ['show', word]);
}

/** Where an application keeps one of its files. */
export function dataFile(name: AnyAppName, path: string): string {
  return join(HOME, name, 'data', path);
}

/** Brings an application up, with what a test needs of it. */
export async function startApp(name: AppName, env: Record<string, string> = {}) {
  const app = await bringUp(name, env);
  const file = (path: string) => dataFile(name, path);
  const sql = (path: string, statement: string) => {
    const database = new Libsql(file(path));
    database.exec(statement);
    database.close();
  };
  const whileDown = async (change = () => {}) => {
    await takeDown(name);
    change();
    await bringUp(name, env);
  };
  const endSessions: Record<AppName, () => unknown> = {
    'django-admin': () => sql('db.sqlite3', 'delete from django_session'),
    'django-allauth': () => sql('db.sqlite3', 'delete from django_session'),
    // The salt vouches for its sign-in cookie, and PHP's session remembers that it did.
    dokuwiki: () => {
      rmSync(file('meta/_htcookiesalt2'));
      for (const session of readdirSync(file('tmp'))) rmSync(file(`tmp/${session}`), { recursive: true });
    },
    gitea: () => whileDown(() => sql('data/gitea.db', 'delete from auth_token')),
    'node-red': () => whileDown(() => rmSync(file('.sessions.json'))),
    // The proxy's cookie secret is a hash of this file.
    sso: () => whileDown(() => appendFileSync(file('client.json'), '\n')),
    syncthing: () => whileDown(),
  };
  return {
    ...app,
    /** Ends every session on the server's side. */
    endSessions: endSessions[name],
  };
}
