import type { Write } from '../contract/traffic.ts';
import type { Core } from '../core/core.ts';
import type { Lease } from '../core/lease/lease.ts';
import type { Login } from '../core/sites/logins.ts';
import type { SiteRecord } from '../core/sites/sites.ts';
import type { FetchParts } from './fetch/fetch-page.ts';
import type { Templates } from './read/templates.ts';
import type { PageParts, SitePage } from './session/site-page.ts';
import type { NotSignedIn, SignInTask } from './sign-in/task.ts';

/** What a sign-in gets from outside the browser. */
export interface SignInHelp {
  /** The site's own inbox, if this login may use it. */
  mailFor(site: SiteRecord, login: Login, signal: AbortSignal): Promise<SignInTask['mail']>;
  /** Throws while a person is signing in to the account by hand. */
  ensureNobodySignsIn(site: SiteRecord, login: Login): Promise<void>;
  /** Asks a person to finish a sign-in. The page loses its browser. */
  askForTakeover(page: SitePage, wanted: URL, cause: NotSignedIn['outcome']): Promise<Takeover>;
}

export interface Takeover {
  link: string;
  /** The person had not been asked yet. */
  isNew: boolean;
}

/** What becomes of a write that a grant does not simply let through. */
export interface WriteHelp {
  /** The kinds that the site's owner has marked as reads, and those that this grant may send unasked. */
  kindsFor(lease: Lease): Promise<{ reads: string[]; allowed: string[] }>;
  /** Lets the owner mark the kind of a write that a `read` grant has stopped as a read. Gives the link to do so. */
  offerAsRead(lease: Lease, write: Write): Promise<string>;
  /** Asks a person whether to send it. Throws `too_many_requests` if the agent has put too much before them. */
  askToSend(
    lease: Lease,
    write: Write,
    picture: { mimeType: string; bytes: Uint8Array } | undefined,
  ): Promise<AskedWrite>;
}

export interface AskedWrite {
  id: string;
  link: string;
  /** It resolves with `allow` at most once, after the store has it that the write is being sent. */
  answer: Promise<'allow' | 'decline' | 'expired'>;
  /** What came of it: the site's status, 0 if it got no answer, or `gone` if it can no longer be sent. */
  finish(outcome: number | 'gone'): Promise<void>;
}

/** What the two engines work with. `src/main` makes one for each gateway. */
export interface Engines extends Core, FetchParts, PageParts {
  help: SignInHelp;
  writes: WriteHelp;
  templates: Templates;
}
