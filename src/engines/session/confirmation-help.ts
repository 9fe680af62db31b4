import type { KeyporterError } from '../../contract/errors.ts';
import type { Confirmation } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';

/** What a site wants confirmed, and what led to that. */
export interface Occasion {
  asks: Confirmation;
  /** The page that the agent wanted. */
  url: URL;
  /** The step at which a dialog came up over that page, masked. */
  step: string | undefined;
  /** It came of loading the page, which can so be loaded again. */
  isLoad: boolean;
  /** Where the site asks, if the grant's paths or the boundary kept the page from going there. */
  formAt?: URL | undefined;
}

/** An owner's yes, which is good once. */
export interface Permit {
  /** Says whether it was still unused. */
  use(): Promise<boolean>;
  /** @param setback Why the site still asks. */
  finish(setback?: string): Promise<void>;
}

/** How the owner of a login is asked before it is typed in mid-session. */
export interface ConfirmationHelp {
  permitFor(lease: Lease, occasion: Occasion): Promise<Permit | undefined>;
  /**
   * Gives `approval_needed` with the request, or `request_declined` if they have lately said no.
   *
   * @param byHand Why the gateway cannot type it, if it cannot.
   */
  ask(lease: Lease, occasion: Occasion, byHand?: string): Promise<KeyporterError>;
  /** Refuses a page that is open only because its confirmation was given for another agent. */
  judgePage(lease: Lease, url: URL): Promise<KeyporterError | undefined>;
}
