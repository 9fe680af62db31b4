import { randomBytes } from 'node:crypto';
import type { SelectQueryBuilder } from 'kysely';
import type { Logger } from 'pino';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { repeat, type Timer } from '../timers.ts';
import { isSqlite } from './catalog.ts';
import { type Database, deleteRows, insertIfNew } from './database.ts';
import type { Tables } from './tables.ts';

const BEAT_MS = 1000;
/** A gateway that has been silent for this long is taken for dead. */
export const SILENT_MS = 10_000;
/** A gateway that cannot show that it is alive gives its claims up before any other could take them. */
const GIVE_UP_MS = SILENT_MS - 3 * BEAT_MS;

/** The sole right, among all nodes, to do one thing. */
export interface Claim {
  /** Aborts if another node could come to hold it. Whatever it guards must stop then. */
  lost: AbortSignal;
  /** It never fails: what the store does not take now is sent again. */
  release(): Promise<void>;
}

/**
 * One gateway's claims. They expire with the gateway: it beats once a second, and whoever sees no beat for a while
 * deletes its row, and so every row that refers to it. Silence is timed on the watcher's own monotonic clock, so no
 * clock that is set wrong, or set back, makes a claim shorter or longer.
 */
export class Claims {
  /** This gateway's id. It is short, since every cursor carries it. */
  readonly holder = randomBytes(4).toString('hex');
  readonly #db: Database;
  readonly #held = new Map<string, AbortController>();
  readonly #unreleased = new Set<string>();
  #others = new Map<string, { seenAt: string; since: number }>();
  #vouchedUntil = Number.POSITIVE_INFINITY;
  #givingUp: NodeJS.Timeout | undefined;
  #timer: Timer | undefined;

  private constructor(db: Database) {
    this.#db = db;
  }

  /** On SQLite the caller has made sure that it is the only gateway, so whatever others held is free at once. */
  static async open(db: Database, log: Logger): Promise<Claims> {
    const claims = new Claims(db);
    if (isSqlite(db)) await forgetGateways(db);
    await claims.#list();
    if (!isSqlite(db)) await claims.#beat();
    claims.#timer = repeat(log, 'keeping claims', BEAT_MS, () => claims.#keepUp());
    return claims;
  }

  /** Gives nothing if it is held, on this node or another. */
  async take(id: string): Promise<Claim | undefined> {
    if (performance.now() > this.#vouchedUntil) await this.#beat();
    if (this.#held.has(id)) return undefined;
    const lost = new AbortController();
    this.#held.set(id, lost);
    let releasing: Promise<unknown> | undefined;
    const release = async (): Promise<void> => {
      releasing ??= this.#delete(id).catch(() => this.#unreleased.add(id));
      await releasing;
    };
    const insertion = this.#db.insertInto('claims').values({ id, holder: this.holder });
    const taken = await insertion
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst()
      .catch((error: unknown) => release().then(() => Promise.reject(error)));
    if (!taken) this.#held.delete(id);
    return taken && { lost: lost.signal, release };
  }

  /** Does some work under a claim. Gives nothing, having done nothing, if that is held. */
  async during<T>(id: string, work: (lost: AbortSignal) => Promise<T>): Promise<{ value: T } | undefined> {
    const claim = await this.take(id);
    return claim && { value: await work(claim.lost).finally(claim.release) };
  }

  /** The ids that other nodes hold, for a query to pass over. */
  ofOthers(): SelectQueryBuilder<Tables, 'claims', { id: string }> {
    return this.#db.selectFrom('claims').select('claims.id').where('holder', '!=', this.holder);
  }

  async close(): Promise<void> {
    await this.#timer?.close();
    clearTimeout(this.#givingUp);
    // If the store is away, the row expires.
    await deleteRows(this.#db, 'gateways', { id: this.holder }).catch(() => undefined);
  }

  async #keepUp(): Promise<void> {
    if (!isSqlite(this.#db)) await this.#beat().then(() => this.#dropSilent());
    for (const id of this.#unreleased) await this.#delete(id);
  }

  async #list(): Promise<void> {
    const row = { id: this.holder, seenAt: timestamp(), keyIds: '' };
    await insertIfNew(this.#db, 'gateways', row);
  }

  async #beat(): Promise<void> {
    const sentAt = performance.now();
    const beat = this.#db.updateTable('gateways').set({ seenAt: timestamp() }).where('id', '=', this.holder);
    if ((await beat.executeTakeFirst()).numUpdatedRows === 0n) {
      this.#giveUp();
      await this.#list();
    }
    // After an outage of the database every node looks silent, so the others get their full time to come back.
    if (performance.now() > this.#vouchedUntil - GIVE_UP_MS / 2) this.#others.clear();
    this.#vouchedUntil = sentAt + GIVE_UP_MS;
    clearTimeout(this.#givingUp);
    this.#givingUp = setTimeout(() => this.#giveUp(), this.#vouchedUntil - performance.now()).unref();
  }

  async #dropSilent(): Promise<void> {
    const now = performance.now();
    const rows = await this.#db
      .selectFrom('gateways')
      .select(['id', 'seenAt'])
      .where('id', '!=', this.holder)
      .execute();
    const known = this.#others;
    this.#others = new Map();
    for (const { id, seenAt } of rows) {
      const earlier = known.get(id);
      const since = earlier?.seenAt === seenAt ? earlier.since : performance.now();
      if (now - since < SILENT_MS) this.#others.set(id, { seenAt, since });
      else await deleteRows(this.#db, 'gateways', { id, seenAt });
    }
  }

  #giveUp(): void {
    const detail = 'This node lost touch with the database, so the work was stopped. Check its effect, then try again.';
    for (const lost of this.#held.values()) lost.abort(new KeyporterError('storage_unavailable', detail));
  }

  async #delete(id: string): Promise<void> {
    await deleteRows(this.#db, 'claims', { id, holder: this.holder });
    this.#unreleased.delete(id);
    this.#held.delete(id);
  }
}

/** For a store that no gateway runs on, such as a copy. */
export async function forgetGateways(db: Database): Promise<void> {
  await db.deleteFrom('gateways').execute();
}
