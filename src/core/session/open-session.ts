import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { Secret } from '../../contract/secret.ts';
import { EMPTY_SESSION, type Probe, type SessionState } from '../../contract/session.ts';
import { newId } from '../../contract/stamps.ts';
import type { Keyring } from '../keys/keyring.ts';
import { Redactor } from '../redact/redactor.ts';
import { type Database, findRow, insertIfNew, updateRows } from '../store/database.ts';
import type { SessionRow } from '../store/tables.ts';
import { mergeSessions } from './merge.ts';

/** What a session's row seals. */
export interface SessionContent {
  state: SessionState;
  probe: Probe | null;
}

export type SessionStamp = Pick<SessionRow, 'generation' | 'version'>;
export type StoredSession = SessionContent & SessionStamp;

/** Where a session is stored. A site's own has the site's id. */
export type SessionAddress = Pick<SessionRow, 'id' | 'workspaceId' | 'siteId' | 'agentId'>;

/** Other nodes may win a compare-and-swap this often in a row before a write-back is given up. */
const WRITE_ATTEMPTS = 100;

/** One stored session, kept open in memory while it is in use, with the redactor that knows its secrets. */
export class OpenSession {
  readonly address: SessionAddress;
  readonly redactor = new Redactor();
  #current: StoredSession | undefined;
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #inOrder = pLimit(1);

  constructor(db: Database, keyring: Keyring, address: SessionAddress) {
    this.#db = db;
    this.#keyring = keyring;
    this.address = address;
  }

  get current(): StoredSession | undefined {
    return this.#current;
  }

  /** Catches up with the store, decrypting only if the row has changed. */
  async sync(stored: SessionStamp | undefined): Promise<void> {
    const current = this.#current;
    if (current?.generation !== stored?.generation || current?.version !== stored?.version) await this.reload();
  }

  /** Signed-out state has its row before it is used, so that write-back only ever updates, and cannot undo a reset. */
  async ensureStored(): Promise<void> {
    const stamp = await stampOf(this.#db, this.address.id);
    if (stamp) return this.sync(stamp);
    const row = await this.newRow({ state: EMPTY_SESSION, probe: null }, null);
    await insertIfNew(this.#db, 'sessions', row);
    await this.reload();
  }

  reload(): Promise<StoredSession | undefined> {
    return this.#inOrder(() => this.#load());
  }

  /** The row for a session that replaces whatever is here. The caller writes it, in its own transaction. */
  async newRow(content: SessionContent, storedBy: string | null): Promise<SessionRow> {
    return { ...this.address, storedBy, generation: newId('gen'), version: 0, sealed: await this.#seal(content) };
  }

  /**
   * Saves what a signed-in run changed in the session that it was given. It is dropped if that session has been reset
   * or replaced since (promise 5).
   */
  async writeBack(given: StoredSession, mine: SessionState): Promise<void> {
    if (mine === given.state) return;
    await this.#amend(given, (held) => ({ state: mergeSessions(given.state, mine, held.state), probe: held.probe }));
  }

  saveProbe(given: StoredSession, probe: Probe): Promise<void> {
    return this.#amend(given, ({ state }) => ({ state, probe }));
  }

  #amend(given: StoredSession, change: (held: StoredSession) => SessionContent): Promise<void> {
    return this.#inOrder(async () => {
      for (let attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
        const held = attempt === 0 ? this.#current : await this.#load();
        if (held?.generation !== given.generation) return;
        const content = change(held);
        if (content.state === held.state && content.probe === held.probe) return;
        if (await this.#swap(held, content)) return;
      }
    });
  }

  async #swap({ generation, version }: StoredSession, content: SessionContent): Promise<boolean> {
    const next = { version: version + 1, sealed: await this.#seal(content) };
    const isSwapped = await updateRows(this.#db, 'sessions', { id: this.address.id, generation, version }, next);
    if (isSwapped) this.#hold({ ...content, generation, version: next.version });
    return isSwapped;
  }

  async #load(): Promise<StoredSession | undefined> {
    const row = await findRow(this.#db, 'sessions', { id: this.address.id });
    if (!row) return this.#hold(undefined);
    const { generation, version } = row;
    if (this.#current?.generation === generation && this.#current.version === version) return this.#current;
    const content = await this.#keyring.unseal<SessionContent>('sessions', row);
    return this.#hold({ ...content.reveal(), generation, version });
  }

  #hold(session: StoredSession | undefined): StoredSession | undefined {
    if (session) this.redactor.addSession(session.state);
    this.#current = session;
    return session;
  }

  async #seal(content: SessionContent): Promise<string> {
    const sealed = await this.#keyring.seal('sessions', this.address, new Secret(content));
    if (Buffer.byteLength(sealed, 'base64url') <= LIMITS.sessionBytes) return sealed;
    throw new KeyporterError(
      'request_too_large',
      `The session's cookies and storage are over ${LIMITS.sessionBytes / 2 ** 20} MB. Import only its cookies.`,
    );
  }
}

/** The sessions in use. One that has been idle for a while is dropped, and its secrets leave memory with it. */
export class OpenSessions {
  readonly #db: Database;
  readonly #open: LRUCache<string, OpenSession, SessionAddress>;

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#open = new LRUCache({
      max: 2000,
      ttl: 20 * 60_000,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      memoMethod: (_id, _stale, { context }) => new OpenSession(db, keyring, context),
    });
  }

  /** The site's own session. */
  ofSite(site: { id: string; workspaceId: string }): OpenSession {
    return this.#at({ id: site.id, workspaceId: site.workspaceId, siteId: site.id, agentId: null });
  }

  /** What one agent's signed-out browsing keeps for one holder: a member, or a run that keeps nothing afterwards. */
  ofAgent(site: { id: string; workspaceId: string }, agentId: string | null, holder: string): OpenSession {
    return this.#at({ id: `${site.id}/${agentId}/${holder}`, workspaceId: site.workspaceId, siteId: site.id, agentId });
  }

  /** Drops the sessions, and with them the secrets, of the sites that any node has deleted. */
  async forgetDeletedSites(): Promise<void> {
    const held = [...this.#open.values()].map(({ address }) => address);
    if (held.length === 0) return;
    const rows = await this.#db
      .selectFrom('sites')
      .select('id')
      .where('id', 'in', [...new Set(held.map(({ siteId }) => siteId))])
      .execute();
    const alive = new Set(rows.map(({ id }) => id));
    for (const { id, siteId } of held) if (!alive.has(siteId)) this.#open.delete(id);
  }

  #at(address: SessionAddress): OpenSession {
    return this.#open.memo(address.id, { context: address });
  }
}

export function stampOf(db: Database, id: string): Promise<SessionStamp | undefined> {
  return db.selectFrom('sessions').select(['generation', 'version']).where('id', '=', id).executeTakeFirst();
}

/** Drops the signed-out state that is kept under a member's id, a run's, or any other `stateHolder`. */
export async function dropHeldState(
  db: Database,
  where: { workspaceId: string } | { agentId: string },
  holder: string,
): Promise<void> {
  await db
    .deleteFrom('sessions')
    .where((eb) => eb.and(where))
    .where('id', 'like', `%/${holder}`)
    .execute();
}
