import type { Mail } from '../../contract/api/mail.ts';
import type { ProblemFacts } from '../../contract/api/sites.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Provider } from '../../core/policy/password.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import type { Signer } from '../chromium/authenticator.ts';
import type { SignInSteps } from '../procedures/sign-in-steps.ts';

/** Everything that one sign-in may know and do. Policy stays with the caller. */
export interface SignInTask {
  /** The page that is wanted once signed in. The tab has already been sent there. */
  url: URL;
  siteUrl: URL;
  signInUrl?: URL;
  /** Without a password it signs in by mail, or by its passkey. */
  login: { username?: string; password?: Secret; provider?: Provider; fields?: Record<string, Secret | true> };
  /** Whether a URL is inside the site's boundary. */
  inside(url: URL): boolean;
  /** The extra origins that the site's owner approved for signing in. */
  signInOrigins: readonly string[];
  /** Whether the password may be typed into a frame of this origin. */
  mayReceivePassword(origin: string): boolean;
  /** Whether a request to this origin may carry the password. */
  maySendPassword(origin: string): boolean;
  /** Records the attempt. Awaited before the password can reach the site, which happens at most once. */
  beforeSubmit(origin: string): Promise<void>;
  /** A fresh one-time code, asked for just before it is typed. */
  nextCode?(hint: { digits?: number }): Promise<Secret | undefined>;
  /** The site's own inbox. `next` waits for a message from `since` on in which `find` finds something. */
  mail?: { next<Found>(since: string, find: (mail: Mail) => Found | undefined): Promise<Found | undefined> };
  passkey?: TaskPasskey | undefined;
  /** How the login's owner has signed in by hand. */
  shown?: SignInSteps | undefined;
  /** A person was asked to go on with it before, so no notification is sent to their phone unasked. */
  isResumed?: boolean;
  redactor: Redactor;
  signal: AbortSignal;
}

export interface TaskPasskey {
  origin: string;
  key: Signer;
  /** It may stand in for the password. Otherwise it only follows one, as a second factor. */
  leads: boolean;
  /** Records a signature that is about to be made, and gives its counter. Nothing if the passkey is gone. */
  nextCount(): Promise<number | undefined>;
}

/**
 * What became of a passkey in one sign-in.
 *
 * - `sought`: a way to it was taken, but the site asked for none that it fits.
 * - `unlisted`: the site asked for the account's other keys only.
 * - `unknown`: it signed, and the site said that it does not know it.
 */
export type PasskeyFate = 'unasked' | 'sought' | 'unlisted' | 'signed' | 'unknown';

export interface SignedIn {
  passkey?: PasskeyFate | undefined;
  outcome: 'signed_in';
  /** Absent if no password was needed. */
  passwordOrigin?: string;
  basic: boolean;
  /** Where the page also tried to send the password, which was blocked. For the site's owner to know. */
  blockedOrigin?: string;
}

/** A notification that asks the account's owner to approve the sign-in on their phone. */
export interface Push {
  /** `unfinished`: the page waits no longer, and did not let the browser in. */
  state: 'waiting' | 'denied' | 'timed_out' | 'unfinished';
  /** What the phone asks them to pick or type. It is the page's text, and digits only. */
  number?: string | undefined;
}

export interface NotSignedIn extends ProblemFacts {
  outcome:
    | 'wrong_password'
    | 'field_needed'
    | 'code_needed'
    | 'captcha'
    | 'passkey'
    | 'unapproved_origin'
    | 'no_form_found'
    | 'site_error'
    | 'sign_in_unverified';
  /** With `code_needed`, if the second factor is one. */
  push?: Push;
  passkey?: PasskeyFate | undefined;
  /** Whether it was the password, and not only a passkey, that may have reached the site. */
  sentPassword?: boolean;
  /** The site's own words about the failure, masked. */
  detail?: string;
  /** The site did not say that the login is wrong: a site that is out of order may answer in the same way. */
  isGuess?: boolean;
  /** The site said nothing against the login, so it may have taken it after all. */
  isSilent?: boolean;
  /** Where the password was asked for, if the sign-in got that far. */
  passwordOrigin?: string;
  /** Whether the password may have reached the site. */
  submitted: boolean;
  screenshot?: { mimeType: string; bytes: Uint8Array };
}

/** Why a sign-in ended, before the facts that every failure shares are added. */
export type Failure = Omit<NotSignedIn, 'submitted' | 'screenshot'>;

export type SignInResult = SignedIn | NotSignedIn;
