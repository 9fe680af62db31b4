import type { KeyporterError } from '../../contract/errors.ts';
import type { Write } from '../../contract/traffic.ts';
import type { Core } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Screenshot } from '../view/screenshot.ts';

/** What a gate needs of the page that it stands in front of. */
export interface GatedPage {
  readonly lease: Lease;
  readonly browser: SiteBrowser;
  /** Takes the session's turn. */
  inBackground<T>(work: () => Promise<T>): Promise<T>;
  capture(): Promise<void>;
  /** For a top document that no step asked for. It may be on the way to a sign-in. */
  noteBlocked(url: URL, refusal: KeyporterError): void;
}

export interface AskedWrite {
  id: string;
  link: string;
  /** It resolves with `allow` at most once, after the store has it that the write is being sent. */
  answer: Promise<'allow' | 'decline' | 'expired'>;
  /** What came of it: the site's status, 0 if it got no answer, or `gone` if it can no longer be sent. */
  finish(outcome: number | 'gone'): Promise<void>;
}

/** What becomes of a write that a grant does not simply let through. */
export interface WriteHelp {
  /** The kinds that the site's owner has marked as reads, and those that this grant may send unasked. */
  kindsFor(lease: Lease): Promise<{ reads: string[]; allowed: string[] }>;
  /** Lets the owner mark the kind of a write that a `read` grant has stopped as a read. Gives the link to do so. */
  offerAsRead(lease: Lease, write: Write): Promise<string>;
  /** Asks a person whether to send it. Throws `too_many_requests` if the agent has put too much before them. */
  askToSend(lease: Lease, write: Write, picture: Screenshot | undefined): Promise<AskedWrite>;
}

/** What a gate needs of `Engines`. */
export interface WriteParts extends Core {
  writes: WriteHelp;
}
