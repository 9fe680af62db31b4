import { setImmediate as yieldTurn } from 'node:timers/promises';
import { type Expression, expressionBuilder, type Selectable, type SqlBool } from 'kysely';
import type { Verification } from '../../contract/api/operations.ts';
import type { KeyedStore } from '../keys/keyring.ts';
import { readVault } from '../keys/vault-row.ts';
import type { Database } from '../store/database.ts';
import { openSnapshot } from '../store/snapshot.ts';
import type { AuditLinkRow, AuditRow, Tables } from '../store/tables.ts';
import type { Key } from '../vault/key.ts';
import { digestOf, EMPTY_CHAIN, type Head, markOf, readMark, readStart, showHead, signLink } from './signatures.ts';
import { linkAudit } from './writer.ts';

const PAGE_ROWS = 500;
const LISTED_PROBLEMS = 100;

interface Check {
  db: Database;
  key: Key;
  workspaces: Set<string>;
  report(problem: string): void;
}

/** Checks every row against its mark and every link against its rows, in all workspaces. */
export async function verifyAudit({ db, keyring }: KeyedStore, keptHead?: string): Promise<Verification> {
  const key = await keyring.auditKey();
  await linkAudit(db);
  const snapshot = await openSnapshot(db);
  try {
    const problems: string[] = [];
    let problemCount = 0;
    const report = (problem: string): void => void (problemCount++ < LISTED_PROBLEMS && problems.push(problem));
    const workspaces = new Set((await snapshot.db.selectFrom('workspaces').select('id').execute()).map(({ id }) => id));
    const check: Check = { db: snapshot.db, key, workspaces, report };
    const start = readStart(key, (await readVault(snapshot.db)).auditStart);
    const chain = {
      ...(await checkChain(check, start ?? EMPTY_CHAIN, keptHead)),
      deletedBefore: start?.before ?? null,
    };
    let rows = 0;
    for (const workspaceId of workspaces) rows += await checkRows(check, workspaceId);
    return { ok: problemCount === 0, rows, ...chain, problemCount, problems };
  } finally {
    await snapshot.close();
  }
}

async function checkChain(
  check: Check,
  start: Head,
  keptHead?: string,
): Promise<Pick<Verification, 'head' | 'deletedWorkspaces'>> {
  const { db, key, workspaces, report } = check;
  const deleted = new Set<string>();
  let head = start;
  let keptFound = !keptHead || keptHead === showHead(head) || Number.parseInt(keptHead, 10) < start.position;
  for await (const link of linksAfter(db, start)) {
    if (link.signature !== signLink(key, head, link)) {
      report(`Link ${link.position} of the chain was changed, or links before it were removed.`);
    } else if (workspaces.has(link.workspaceId)) await checkLink(check, link);
    else deleted.add(link.workspaceId);
    head = link;
    keptFound ||= keptHead === showHead(head);
  }
  if (!keptFound)
    report('The head that you kept is not on the chain: its end was cut off, or an older backup restored.');
  return { head: showHead(head), deletedWorkspaces: [...deleted] };
}

async function* linksAfter(db: Database, start: Head): AsyncGenerator<AuditLinkRow> {
  const links = db.selectFrom('auditLinks').selectAll().orderBy('position').limit(PAGE_ROWS);
  for (let after: number | undefined = start.position; after !== undefined; ) {
    const page: AuditLinkRow[] = await links.where('position', '>', after).execute();
    yield* page;
    after = page.at(-1)?.position;
  }
}

async function checkLink({ db, report }: Check, link: AuditLinkRow): Promise<void> {
  const { firstId, lastId, count } = link;
  const rows = await db.selectFrom('audit').select(['id', 'mark']).where(coveredBy(link)).execute();
  await yieldTurn();
  if (digestOf(rows) === link.digest) return;
  const what = rows.length < count ? `${count - rows.length} removed` : 'some added, moved or replaced';
  report(`Rows ${firstId} to ${lastId}: ${what}.`);
}

async function checkRows({ db, key, report }: Check, workspaceId: string): Promise<number> {
  let count = 0;
  let moment = { at: '', marks: new Set<string | null>() };
  for await (const page of pagesByTime(db, workspaceId)) {
    const isSigned = await markChecker(db, key, page);
    for (const row of page) {
      // A copy has the time of its original, so it comes right beside it.
      if (row.at !== moment.at) moment = { at: row.at, marks: new Set() };
      if (!isSigned(row)) {
        report(`Row ${row.id} was edited or inserted, or the chain before it was made anew.`);
      } else if (moment.marks.has(row.mark)) report(`Row ${row.id} is a copy of another.`);
      moment.marks.add(row.mark);
    }
    count += page.length;
  }
  return count;
}

async function* pagesByTime(db: Database, workspaceId: string): AsyncGenerator<Selectable<AuditRow>[]> {
  const all = db.selectFrom('audit').selectAll().where('workspaceId', '=', workspaceId);
  for (let query = all; ; await yieldTurn()) {
    const page = await query.orderBy('at').orderBy('id').limit(PAGE_ROWS).execute();
    const last = page.at(-1);
    if (!last) return;
    yield page;
    query = all.where('at', '>=', last.at).where((eb) => eb('at', '>', last.at).or('id', '>', last.id));
  }
}

export function coveredBy({ position, firstId, lastId }: AuditLinkRow): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, 'audit'>();
  return eb.between('id', firstId, lastId).and('link', '=', position);
}

/** Gives the function that says, of any of these rows, whether its mark is the gateway's. */
export async function markChecker(
  db: Database,
  key: Key,
  rows: Selectable<AuditRow>[],
): Promise<(row: Selectable<AuditRow>) => boolean> {
  const positions = [...new Set(rows.map(({ mark }) => readMark(mark).position))];
  const links = db.selectFrom('auditLinks').select(['position', 'signature']).where('position', 'in', positions);
  const heads = new Map((await links.execute()).map((link) => [link.position, link]));
  return (row) => {
    const { position, nonce } = readMark(row.mark);
    return row.mark === markOf(key, heads.get(position) ?? EMPTY_CHAIN, row, nonce);
  };
}
