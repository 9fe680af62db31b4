import type { KeyporterError } from '../../contract/errors.ts';
import type { Effect, WireRequest } from '../../contract/traffic.ts';
import type { PausedRequest } from './paused-request.ts';

/** The two ways on for a request or a message. One of them is taken, once, and that may be much later. */
export interface Passage {
  send(): void;
  drop(refusal?: KeyporterError): void;
  /** None for a shared or service worker. */
  tabId?: string | undefined;
  /** The page that sent it has been replaced by another. */
  isLeftBehind?: boolean;
  /** Absent for a message. */
  paused?: PausedRequest;
}

/** What a window's grant makes of a request. `record` sends it once it is on record. */
export interface Ruling {
  does: (typeof BY_STRICTNESS)[number];
  /** Absent where it was not asked what the request does. */
  effect?: Effect;
}

export const BY_STRICTNESS = ['send', 'record', 'hold', 'stop'] as const;

/** Decides, by what it does, on each request that may go to its address (promise 9). */
export interface Checkpoint {
  /** When its window was last given input, by `performance.now()`. */
  readonly touchedAt: number;
  /** It has kept a write of the page's own from the site, so the page may lack the answer. */
  readonly hasWithheld: boolean;
  /** A top document has committed. */
  noteDocument(tabId: string, url: string): void;
  /** A tab's document has a new address, as after `pushState`. */
  noteRoute(tabId: string, url: URL, isGranted: boolean): void;
  /** Whether a route that its page has just taken, and that is yet to be noted, could change the ruling. */
  turnsOnRoute(request: WireRequest, passage: Passage): boolean;
  rule(request: WireRequest, passage: Passage): Ruling;
  carryOut(ruling: Ruling, request: WireRequest, passage: Passage): void;
}

/** For a window that no grant limits. */
export const UNCHECKED: Checkpoint = {
  touchedAt: 0,
  hasWithheld: false,
  noteDocument: () => undefined,
  noteRoute: () => undefined,
  turnsOnRoute: () => false,
  rule: () => ({ does: 'send' }),
  carryOut: (_ruling, _request, passage) => passage.send(),
};
