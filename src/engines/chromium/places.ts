import { untilAborted } from '../until-aborted.ts';
import { browserBusy, unlessFails } from './failures.ts';

/**
 * What a window is for. Each kind may go this far beyond the limit, so that short work never waits for tabs that are
 * kept open, and a sign-in or a probe never for the read that needs it. Live views have a limit of their own.
 */
const BEYOND_LIMIT = { run: 0, read: 4, gateway: 8, person: Number.POSITIVE_INFINITY };

export type Need = keyof typeof BEYOND_LIMIT;

/** Whoever has a window, or wants one. */
export interface Tenant {
  need: Need;
  /** Places are shared out fairly among owners. */
  owner: string;
  /** 0 during a call. */
  idleMs: number;
  /** Something was entered in its page, which closing would lose. */
  hasDraft: boolean;
  close(): unknown;
}

/** A window that has been idle for this long, with nothing entered, gives way to someone who has none. */
export const GIVES_WAY_MS = 10_000;
const LOOK_AGAIN_MS = 250;

/** Shares a limited number of windows out. */
export class Places {
  readonly #limit: number;
  readonly #held = new Set<Tenant>();
  readonly #leaving = new WeakSet<Tenant>();
  readonly #waiting = new Map<Tenant, () => void>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  get counts(): { open: number; waiting: number } {
    return { open: this.#held.size, waiting: this.#waiting.size };
  }

  /** Throws the signal's reason when it aborts, and `browser_busy` when the wait is too long. */
  async take(tenant: Tenant, signal: AbortSignal, withinMs: number): Promise<void> {
    signal.throwIfAborted();
    const admitted = new Promise<void>((resolve) => this.#waiting.set(tenant, resolve));
    const deadline = performance.now() + withinMs;
    try {
      for (this.#admit(); !this.#held.has(tenant); this.#admit()) {
        const leftMs = deadline - performance.now();
        if (leftMs <= 0) throw browserBusy(this.#limit);
        await untilAborted(signal, () => unlessFails(admitted, Math.min(leftMs, LOOK_AGAIN_MS)));
      }
    } catch (error) {
      this.#waiting.delete(tenant);
      this.release(tenant);
      throw error;
    }
  }

  release(tenant: Tenant): void {
    this.#held.delete(tenant);
    this.#admit();
  }

  /** The owner with the fewest windows goes first, and among equals whoever came first. */
  #admit(): void {
    for (const [tenant, admit] of [...this.#waiting].sort(([a], [b]) => this.#countOf(a) - this.#countOf(b))) {
      if (this.#held.size >= this.#limit + BEYOND_LIMIT[tenant.need]) {
        if (tenant.need === 'run') this.#makeRoom(tenant);
        continue;
      }
      this.#waiting.delete(tenant);
      this.#held.add(tenant);
      admit();
    }
  }

  #makeRoom(wanting: Tenant): void {
    const held = [...this.#held];
    if (held.some((tenant) => this.#leaving.has(tenant))) return;
    const own = this.#countOf(wanting);
    const givesWay = (tenant: Tenant): boolean =>
      this.#countOf(tenant) >= own + 2 || (own === 0 && !tenant.hasDraft && tenant.idleMs >= GIVES_WAY_MS);
    const [idlest] = held
      .filter((tenant) => tenant.need === 'run' && tenant.idleMs > 0 && givesWay(tenant))
      .sort((a, b) => Number(a.hasDraft) - Number(b.hasDraft) || b.idleMs - a.idleMs);
    if (!idlest) return;
    this.#leaving.add(idlest);
    idlest.close();
  }

  #countOf({ owner }: Tenant): number {
    return [...this.#held].filter((tenant) => tenant.owner === owner && tenant.need === 'run').length;
  }
}
