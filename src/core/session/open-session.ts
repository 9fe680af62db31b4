import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { Secret } from '../../contract/secret.ts';
import { EMPTY_SESSION, type Probe, type SessionState } from '../../contract/session.ts';
import { newId } from '../../contract/stamps.ts';
import type { KeyedStore, Keyring } from '../keys/keyring.ts';
import { Redactor } from '../redact/redactor.ts';
import { type Database, findRow, insertIfNew, updateRows } from '../store/database.ts';
import type { SessionRow } from '../store/tables.ts';

/** What a session's row seals. */
export interface SessionContent {
  state: SessionState;
  probe: Probe | null;
}

export type SessionStamp = Pick<SessionRow, 'generation' | 'version'>;
export type StoredSession = SessionContent & SessionStamp;

/** Where a session is stored. A site's own has the site's id. */
export type SessionAddress = Pick<SessionRow, 'id' | 'workspaceId' | 'siteId' | 'agentId'>;

/**
 * One session, kept open in memory while it is in use, with the redactor that knows its secrets. It is the jar of both
 * engines: a change holds for all of them at once, and is then sealed to the store.
 */
export class OpenSession {
  readonly address: SessionAddress;
  readonly redactor = new Redactor();
  #current: StoredSession | undefined;
  /** The changes that `current` has and the store has not. */
  #unsaved: Change[] = [];
  #retrying: { timer: NodeJS.Timeout; unpin(): void } | undefined;
  readonly #keeping: Keeping;
  readonly #inOrder = pLimit(1);

  constructor(keeping: Keeping, address: SessionAddress) {
    this.#keeping = keeping;
    this.address = address;
  }

  get current(): StoredSession | undefined {
    return this.#current;
  }

  /** Keeps this the only copy in memory, until the returned function is called. */
  pin(): () => void {
    const pin = { session: this };
    this.#keeping.pinned.add(pin);
    return () => void this.#keeping.pinned.delete(pin);
  }

  /** Catches up with the store, decrypting only if the row has changed. */
  async sync(stored: SessionStamp | undefined): Promise<void> {
    const current = this.#current;
    if (current?.generation !== stored?.generation || current?.version !== stored?.version) await this.reload();
  }

  /** Signed-out state has its row before it is used, so that a change only ever updates, and cannot undo a reset. */
  async ensureStored(): Promise<void> {
    const stamp = await stampOf(this.#keeping.db, this.address.id);
    if (stamp) return this.sync(stamp);
    await insertIfNew(this.#keeping.db, 'sessions', await this.newRow({ state: EMPTY_SESSION, probe: null }, null));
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
   * Changes the state now, and resolves once the store has taken it or failed to; then it is offered again until it is
   * taken. Nothing happens to a session that has been reset or replaced since `generation` (promise 5).
   *
   * @param change Is applied again if another node has written first.
   */
  update(generation: string | undefined, change: (state: SessionState) => SessionState): Promise<void> {
    return this.#amend(generation, ({ state, probe }) => ({ state: change(state), probe }));
  }

  saveProbe(generation: string | undefined, probe: Probe | null): Promise<void> {
    return this.#amend(generation, ({ state }) => ({ state, probe }));
  }

  /** Offers the unsaved changes to the store. */
  save(): Promise<void> {
    return this.#inOrder(async () => {
      const wasFailing = this.#retrying;
      clearTimeout(wasFailing?.timer);
      this.#retrying = undefined;
      try {
        while (this.#current && this.#unsaved.length > 0) await this.#swap(this.#current);
      } catch (err) {
        if (!wasFailing) this.#keeping.log.warn({ err, site: this.address.siteId }, 'session not stored yet');
        this.#retrying = { timer: setTimeout(() => this.save(), RETRY_MS).unref(), unpin: this.pin() };
      }
      wasFailing?.unpin();
    });
  }

  /** The last offer, before the store closes. */
  async close(): Promise<void> {
    await this.save();
    clearTimeout(this.#retrying?.timer);
  }

  async #amend(generation: string | undefined, change: Change): Promise<void> {
    const held = this.#current;
    if (!held || held.generation !== generation) return;
    const content = change(held);
    if (content.state === held.state && content.probe === held.probe) return;
    this.#unsaved.push(change);
    this.#hold({ ...held, ...content });
    if (!this.#retrying) await this.save();
  }

  async #swap({ generation, version, ...content }: StoredSession): Promise<void> {
    const count = this.#unsaved.length;
    const next = { version: version + 1, sealed: await this.#seal(content) };
    const where = { id: this.address.id, generation, version };
    if (!(await updateRows(this.#keeping.db, 'sessions', where, next))) return void (await this.#load());
    this.#unsaved.splice(0, count);
    this.#current &&= { ...this.#current, version: next.version };
  }

  async #load(): Promise<StoredSession | undefined> {
    const row = await findRow(this.#keeping.db, 'sessions', { id: this.address.id });
    if (row && this.#current?.generation === row.generation && this.#current.version === row.version)
      return this.#current;
    const stored = row && (await this.#keeping.keyring.unseal<SessionContent>('sessions', row)).reveal();
    if (row?.generation !== this.#current?.generation) this.#unsaved = [];
    if (!row || !stored) return this.#hold(undefined);
    const content = this.#unsaved.reduce((held, change) => change(held), stored);
    return this.#hold({ ...content, generation: row.generation, version: row.version });
  }

  #hold(session: StoredSession | undefined): StoredSession | undefined {
    if (session) this.redactor.addSession(session.state);
    this.#current = session;
    return session;
  }

  async #seal(content: SessionContent): Promise<string> {
    const sealed = await this.#keeping.keyring.seal('sessions', this.address, new Secret(content));
    if (Buffer.byteLength(sealed, 'base64url') <= LIMITS.sessionBytes) return sealed;
    throw new KeyporterError(
      'request_too_large',
      `The session's cookies and storage are over ${LIMITS.sessionBytes / 2 ** 20} MB. Import only its cookies.`,
    );
  }
}

/** The sessions in use. One that has been idle for a while is dropped, and its secrets leave memory with it. */
export class OpenSessions {
  readonly #keeping: Keeping;
  readonly #open: LRUCache<string, OpenSession, SessionAddress>;

  constructor(db: Database, keyring: Keyring, log: Logger) {
    this.#keeping = { db, keyring, log, pinned: new Set() };
    this.#open = new LRUCache({
      max: 2000,
      ttl: 20 * 60_000,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      memoMethod: (_id, _stale, { context }) =>
        this.#pinned().find(({ address }) => address.id === context.id) ?? new OpenSession(this.#keeping, context),
    });
  }

  /** The site's own session. */
  ofSite(site: { id: string; workspaceId: string }): OpenSession {
    return this.#at({ id: site.id, workspaceId: site.workspaceId, siteId: site.id, agentId: null });
  }

  /** What one agent's signed-out browsing keeps for one holder: a member, or a run that keeps nothing afterwards. */
  ofAgent(site: { id: string; workspaceId: string }, agentId: string | null, holder: string): OpenSession {
    return this.#at({
      id: heldStateId(site.id, agentId, holder),
      workspaceId: site.workspaceId,
      siteId: site.id,
      agentId,
    });
  }

  /** Drops the sessions, and with them the secrets, of the sites that any node has deleted. */
  async forgetDeletedSites(): Promise<void> {
    const held = [...this.#open.values()].map(({ address }) => address);
    if (held.length === 0) return;
    const rows = await this.#keeping.db
      .selectFrom('sites')
      .select('id')
      .where('id', 'in', [...new Set(held.map(({ siteId }) => siteId))])
      .execute();
    const alive = new Set(rows.map(({ id }) => id));
    for (const { id, siteId } of held) if (!alive.has(siteId)) this.#open.delete(id);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.values(), ...this.#pinned()].map((session) => session.close()));
  }

  #pinned(): OpenSession[] {
    return [...this.#keeping.pinned].map(({ session }) => session);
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

type Change = (held: SessionContent) => SessionContent;

/** How soon a change that the store did not take is offered again. */
const RETRY_MS = 500;

/** What the open sessions of one gateway share. */
interface Keeping extends KeyedStore {
  log: Logger;
  /** Those that must stay in memory however long they are idle, each as often as it was pinned. */
  pinned: Set<{ session: OpenSession }>;
}

export function heldStateId(siteId: string, agentId: string | null, holder: string): string {
  return `${siteId}/${agentId}/${holder}`;
}
