import type { KeyporterError } from '../../contract/errors.ts';
import type { Write } from '../../contract/traffic.ts';
import type { Core } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Screenshot } from '../view/screenshot.ts';

/** A question to a person. See `AskedWrite`. */
export interface Question {
  id: string;
  link: string;
  answer: Promise<'allow' | 'decline' | 'expired'>;
  finish(outcome: number | 'gone'): Promise<void>;
}

/** What a gate needs of `Engines`. */
export interface WriteParts extends Core {
  writes: {
    kindsFor(lease: Lease): Promise<{ reads: string[]; allowed: string[] }>;
    offerAsRead(lease: Lease, write: Write): Promise<string>;
    askToSend(lease: Lease, write: Write, picture: Screenshot | undefined): Promise<Question>;
  };
}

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
