import type { KeyporterError } from './errors.ts';

/** One request that a browser is about to send, or one hop of a redirect. */
export interface OutgoingRequest {
  url: URL;
  method: string;
  /** `page` is the top document of a tab or popup, `frame` an embedded one, and `asset` everything else. */
  kind: 'page' | 'frame' | 'asset';
  redirected: boolean;
}

/** Decides on a request before it is sent. Returns the reason for a refusal, or nothing to let it go. */
export type RequestJudge = (request: OutgoingRequest) => KeyporterError | undefined;

/** A request as the wire shows it, or a message that a page sends over a WebSocket. Nothing in it is masked yet. */
export interface WireRequest extends OutgoingRequest {
  /** `data` is a script's request, and `beacon` one whose answer no script can wait for. A message's method is `SEND`. */
  type: 'document' | 'data' | 'beacon' | 'asset' | 'message';
  /** By lower-case name. */
  headers: Record<string, string>;
  /** Empty if there is none, and undefined if Chromium does not show it. */
  body: Uint8Array | undefined;
}

/** What a request does at its site, as far as can be shown. */
export interface Effect {
  /** `noise` is a write that nobody asked for, such as analytics. `account` takes over or ends the account itself. */
  is: 'read' | 'noise' | 'write' | 'account';
  /** The same for requests that differ only in their values: `POST /orders/{id}/refund`, `POST /graphql Archive`. */
  kind: string;
  /** Why, in a few words for people: `a posted form`. */
  reason: string;
}

/** A write as a person is shown it. All of it is masked. */
export interface Write extends Pick<Effect, 'kind' | 'reason'> {
  method: string;
  url: string;
  /** It changes the account itself, so no kind of it can be allowed for good. */
  isOfAccount: boolean;
  /** The step that set it off: `click "Refund"`. Null if the page sent it by itself. */
  step: string | null;
  fields: { name: string; value: string }[];
}

/** The status of a write whose answer nobody waits for: a message, or a kind that is marked as a read. */
export const UNSEEN_ANSWER = -1;

/** A write that a page has tried, and what becomes of it. */
export interface TriedWrite {
  request: WireRequest;
  effect: Effect;
  /** A step has given its page input. */
  isPrompted: boolean;
  /** Its page was being left. */
  isParting: boolean;
  fate(): { state: 'waiting' | 'sent' | 'unsent'; status?: number | undefined };
}

/** Holds a run's writes to those of a procedure. */
export interface WriteScript {
  /** The grant names the procedure, so what it expects is sent whatever the access. */
  readonly isGranted: boolean;
  expects(request: WireRequest): boolean;
  note(write: TriedWrite): void;
}
