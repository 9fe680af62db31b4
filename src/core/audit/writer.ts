import type { Database } from '../store/database.ts';
import { storageFailure } from '../store/failure.ts';
import type { Key } from '../vault/key.ts';
import { extendChain, findHead } from './chain.ts';
import { type AuditContent, EMPTY_CHAIN, type Head, markOf } from './signatures.ts';

const BATCH_ROWS = 64;

interface Waiting {
  row: AuditContent & { mark: string | null };
  settle(outcome: Promise<unknown>): void;
}

/** Signs the audit rows of one store and writes them. */
class AuditWriter {
  onWritten: ((row: AuditContent) => void) | undefined;
  key: Key | undefined;
  head = EMPTY_CHAIN;
  #waiting: Waiting[] = [];

  /** Rows that come in one turn of the event loop share one commit. Each caller still waits for its own. */
  async write(db: Database, content: AuditContent): Promise<void> {
    const row = { ...content, mark: this.key ? markOf(this.key, this.head, content) : null };
    await (db.isTransaction
      ? insert(db, [row])
      : new Promise((settle) => {
          if (this.#waiting.push({ row, settle }) === 1) setImmediate(() => this.#flush(db));
        }));
    this.onWritten?.(row);
  }

  #flush(db: Database): void {
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0, BATCH_ROWS);
      const rows = batch.map(({ row }) => row);
      const together = insert(db, rows);
      // One row's failure, such as that of a workspace just deleted, is not the others'.
      for (const { row, settle } of batch) {
        settle(together.catch((error) => (storageFailure(error) ? Promise.reject(error) : insert(db, [row]))));
      }
    }
  }
}

/** By the store's adapter, which its transactions share, as `audit` is given only a handle of either kind. */
const writers = new WeakMap<object, AuditWriter>();

export function auditWriterOf(db: Database): AuditWriter {
  const { adapter } = db.getExecutor();
  const writer = writers.get(adapter) ?? new AuditWriter();
  writers.set(adapter, writer);
  return writer;
}

/** A row that is written without this has no mark, and fails `audit verify`. */
export async function signAuditWith(db: Database, key: Key): Promise<void> {
  Object.assign(auditWriterOf(db), { key, head: await findHead(db) });
}

/** Chains what has been written so far. */
export async function linkAudit(db: Database): Promise<Head> {
  const writer = auditWriterOf(db);
  if (writer.key) writer.head = await extendChain(db, writer.key);
  return writer.head;
}

function insert(db: Database, rows: Waiting['row'][]): Promise<unknown> {
  return db.insertInto('audit').values(rows).execute();
}
