import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import Libsql from 'libsql';
import { TOTP } from 'otpauth';
import { type AnyAppName, type App, dataFile } from './app.ts';

/** An application's data, as its server has it. */
export interface AppData {
  /** Adds enough records to search, sort and page through, unless they are there. */
  fill?(app: App): Promise<void> | void;
  /** All that a person could lose or would notice. Sessions and caches are left out. */
  read(app: App): Promise<unknown> | unknown;
}

const numbers = (count: number) => Array.from({ length: count }, (_, i) => String(i + 1).padStart(2, '0'));

function tablesOf(name: AnyAppName, path: string, leftOut: RegExp, columnsLeftOut: RegExp) {
  const database = new Libsql(dataFile(name, path), { readonly: true, timeout: 5000 });
  const all = (sql: string) => database.prepare(sql).all() as Record<string, unknown>[];
  const names = all("select name from sqlite_master where type = 'table'").map((table) => String(table.name));
  const rowsOf = (table: string) =>
    all(`select * from "${table}"`).map((row) =>
      JSON.stringify(Object.entries(row).filter(([column]) => !columnsLeftOut.test(`${table}.${column}`))),
    );
  const tables = Object.fromEntries(
    names.filter((table) => !leftOut.test(table)).map((table) => [table, rowsOf(table)]),
  );
  database.close();
  return tables;
}

function filesOf(name: AnyAppName, path: string, kept: RegExp) {
  return readdirSync(dataFile(name, path), { recursive: true, withFileTypes: true })
    .map((entry) => ({ entry, file: `${entry.parentPath}/${entry.name}` }))
    .filter(({ file }) => kept.test(file))
    .map(
      ({ entry, file }) =>
        `${file} ${entry.isFile() ? createHash('sha1').update(readFileSync(file)).digest('hex') : ''}`,
    )
    .sort();
}

function gitea({ url, username, password, totpSecret }: App, path: string, body: object) {
  const headers = {
    authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`,
    'content-type': 'application/json',
    'x-gitea-otp': totpSecret ? new TOTP({ secret: totpSecret }).generate() : '',
  };
  return fetch(`${url}/api/v1${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
}

function putObject({ url, username, password }: App, path: string, body = '') {
  const address = `http://127.0.0.1:${Number(new URL(url).port) + 1}/${path}`;
  const signing = ['--aws-sigv4', 'aws:amz:us-east-1:s3', '-u', `${username}:${password}`];
  const put = ['-X', 'PUT', '-H', 'x-amz-content-sha256: UNSIGNED-PAYLOAD', '--data-binary', body];
  return promisify(execFile)('curl', ['-fsS', '--noproxy', '*', ...signing, ...put, address]);
}

export const APP_DATA = {
  'django-admin': { read: () => tablesOf('django-admin', 'db.sqlite3', /session|sqlite_/, /last_login/) },
  gitea: {
    async fill(app) {
      const { status } = await gitea(app, '/user/repos', { name: 'ledger', private: true, auto_init: true });
      if (status !== 201) return;
      for (const n of numbers(25))
        await gitea(app, '/repos/alice/ledger/issues', {
          title: `Entry ${n} ${n === '07' ? 'walnut' : 'oak'}`,
          closed: n === '03',
        });
    },
    read: () =>
      tablesOf(
        'gitea',
        'data/gitea.db',
        /session|auth_token|sqlite_|app_state/,
        /^(?:user|two_factor)\.(?:last_|updated_)|is_read/,
      ),
  },
  roundcube: {
    fill() {
      const folder = dataFile('roundcube', 'mail/.Ledger');
      if (existsSync(folder)) return;
      for (const part of ['', '/cur', '/new', '/tmp']) {
        mkdirSync(folder + part);
        chmodSync(folder + part, 0o777);
      }
      for (const n of numbers(55)) {
        const head = `From: bo@example.test\nTo: alice@example.test\nDate: Mon, 5 Jan 2026 10:${n}:00 +0000`;
        writeFileSync(
          `${folder}/cur/${n}.ledger:2,`,
          `${head}\nSubject: Entry ${n} ${n === '07' ? 'walnut' : 'oak'}\n\nPaid.\n`,
        );
      }
    },
    // Showing a message is a GET that marks it as seen, and a sorted list is a GET that is remembered as a preference.
    read: () => ({
      mail: filesOf('roundcube', 'mail', /\/(?:cur|new)\/|\/\.\w+$|subscriptions$/).map((file) =>
        file.replace(/(:2,[A-R]*)S/, '$1'),
      ),
      ...tablesOf('roundcube', 'rc.db', /session|cache|sqlite_/, /^users\.(?:last_login|failed_login|preferences)/),
    }),
  },
  minio: {
    async fill(app) {
      if (existsSync(dataFile('minio', 'store/ledger'))) return;
      await putObject(app, 'ledger');
      for (const name of ['oak.txt', 'walnut.txt', 'years/birch.txt']) await putObject(app, `ledger/${name}`, name);
    },
    read: () => filesOf('minio', 'store', /\/store\/(?!\.minio\.sys)|\/config\/(?!iam\/sts)|\.metadata\.bin/),
  },
  syncthing: { read: () => filesOf('syncthing', '', /config\.xml$|\/plans\//) },
} satisfies Partial<Record<AnyAppName, AppData>>;
