import { LRUCache } from 'lru-cache';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { Effect, WireRequest, Write } from '../../contract/traffic.ts';
import { audit } from '../../core/audit/audit.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { kindOfName } from '../../core/redact/token-shape.ts';
import type { OpenSession } from '../../core/session/open-session.ts';
import { maskHref } from '../readable/run-redactor.ts';
import { fieldsOf } from '../writes/fields.ts';
import type { RunWrites } from './run-writes.ts';
import type { GatedPage, WriteParts } from './write-parts.ts';

const LONGEST = { path: 120, query: 60 };
/** A form's token is often a session's cookie in disguise, which no redactor would know. */
const SECRET_NAME =
  /csrf|xsrf|nonce|token|passw|passphrase|secret|^_?(?:new|old|cur|conf)\w*pass|pwd|^(?:sectok|sesskey)$/i;
const REPEATS_MS = 10 * 60_000;

/** A request that is no read, with what led to it. Nothing in it is masked yet. */
export interface Attempt {
  request: WireRequest;
  effect: Effect;
  /** The last step that gave its page input. */
  step: TakenStep | undefined;
}

export interface TakenStep {
  /** The same when the agent takes the step again. */
  key: string;
  /** For people, and masked: `click "Refund"`. */
  name(): string;
  /** The names of the fields near it that hide what they hold. */
  hidden: string[];
  /** It only types into a search box, and has done that even if its suggestions are stopped. */
  isSearching?: boolean;
}

const recentRows = new WeakMap<OpenSession, LRUCache<string, true>>();

/** Masks writes, for receipts, for a person's card and for the audit log. */
export class WriteRecord {
  readonly #parts: WriteParts;
  readonly #page: GatedPage;
  readonly #run: () => RunWrites;
  /** The rows of the latest step. */
  #ofStep = { step: undefined as TakenStep | undefined, rows: new Set<string>() };

  constructor(parts: WriteParts, page: GatedPage, run: () => RunWrites) {
    this.#parts = parts;
    this.#page = page;
    this.#run = run;
  }

  /** @example 'POST /orders/7' */
  nameOf({ method, url }: Pick<WireRequest, 'method' | 'url'>): string {
    const host = url.origin === new URL(this.#page.lease.site.url).origin ? '' : url.host;
    const [path = '', query] = this.#address(url).split(/\?(.*)/s);
    const shown = query ? `${path}?${query.length > LONGEST.query ? '…' : query}` : path;
    return `${method} ${this.#masked(host)}${shown.length > LONGEST.path ? `${shown.slice(0, LONGEST.path)}…` : shown}`;
  }

  /** Kinds are stored, and so compared, as they are after masking. */
  kindOf({ kind }: Effect): string {
    return this.#page.lease.redactor.text(kind);
  }

  cardOf({ request, effect, step }: Attempt): Write {
    const { redactor } = this.#page.lease;
    const isSecret = (name: string): boolean =>
      SECRET_NAME.test(name) || kindOfName(name) === 'password' || (step?.hidden.includes(name) ?? false);
    const isKey = this.#isKey(request.url);
    return {
      method: request.method,
      url: this.#masked(request.url.origin) + this.#address(request.url),
      kind: isKey ? `${request.method} /${MASK}` : this.#kept(this.kindOf(effect)),
      reason: this.#masked(effect.reason),
      isOfAccount: effect.is === 'account',
      step: step ? this.#kept(step.name()) : null,
      fields: fieldsOf(request).map(({ name, value }) => ({
        name: this.#masked(name),
        value:
          value !== '' && (isSecret(name) || (isKey && request.url.searchParams.has(name)))
            ? MASK
            : this.#kept(maskHref(redactor, redactor.field(name, value))),
      })),
    };
  }

  /** What a page repeats by itself gets one row in ten minutes, and what it repeats in vain one for each step. */
  async log(what: 'sent' | 'held' | 'stopped', attempt: Attempt, code?: ErrorCode): Promise<void> {
    const { caller, site } = this.#page.lease;
    const detail = this.nameOf(attempt.request);
    if (this.#isRepeat(what, attempt, detail)) return;
    const refusal = code && new KeyporterError(code, detail);
    await audit(this.#parts.db, caller, { action: `write.${what}`, site, detail, refusal });
  }

  #isRepeat(what: string, { request, effect, step }: Attempt, detail: string): boolean {
    if (effect.is === 'noise' || (what === 'stopped' && !step)) {
      const { session, caller } = this.#page.lease;
      const rows = recentRows.get(session) ?? new LRUCache({ max: 200, ttl: REPEATS_MS });
      recentRows.set(session, rows);
      const row = `${caller.agent?.id} ${what} ${effect.kind}`;
      return rows.has(row) || !rows.set(row, true);
    }
    if (what !== 'stopped' && request.type !== 'message') return false;
    if (this.#ofStep.step !== step) this.#ofStep = { step, rows: new Set() };
    const { rows } = this.#ofStep;
    const row = `${what} ${request.type === 'message' ? effect.kind : detail}`;
    return rows.has(row) || !rows.add(row);
  }

  /** Its path and query. */
  #address(url: URL): string {
    if (this.#isKey(url)) return `/${MASK}`;
    return this.#kept(maskHref(this.#page.lease.redactor, url.pathname + url.search));
  }

  /** A page that a link in a message leads to often posts to its own address. */
  #isKey({ origin, pathname }: URL): boolean {
    const keys = [...(this.#run().keptOut?.secretUrls ?? [])];
    return pathname !== '/' && keys.some((key) => key.split(/[?#]/, 1)[0] === origin + pathname);
  }

  #masked(text: string): string {
    return this.#kept(this.#page.lease.redactor.text(text));
  }

  #kept(text: string): string {
    return this.#run().keptOut?.kept(text) ?? text;
  }
}
