import type { Core } from '../core/core.ts';
import type { Login } from '../core/sites/logins.ts';
import type { SiteRecord } from '../core/sites/sites.ts';
import type { FetchParts } from './fetch/fetch-page.ts';
import type { SignInSteps } from './procedures/sign-in-steps.ts';
import type { Templates } from './read/templates.ts';
import type { ConfirmationHelp } from './session/confirmation-help.ts';
import type { PageParts, SitePage } from './session/site-page.ts';
import type { WriteHelp } from './session/write-parts.ts';
import type { NotSignedIn, SignInTask } from './sign-in/task.ts';

/** What a sign-in gets from outside the browser. */
export interface SignInHelp {
  /** The site's own inbox, if this login may use it. */
  mailFor(site: SiteRecord, login: Login, signal: AbortSignal): Promise<SignInTask['mail']>;
  /** How the member who stored this login has shown its sign-in. */
  stepsFor(site: SiteRecord, login: Login): Promise<SignInSteps | undefined>;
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

/** For each kind of address that a site's pages get their data from, one such page. It outlasts a restart. */
export interface DataPages {
  of(site: SiteRecord): Promise<ReadonlyMap<string, string>>;
  keep(site: SiteRecord, kinds: string[], page: string): Promise<void>;
}

/** What the two engines work with. `src/main` makes one for each gateway. */
export interface Engines extends Core, FetchParts, PageParts {
  help: SignInHelp;
  writes: WriteHelp;
  confirmations: ConfirmationHelp;
  templates: Templates;
  dataPages: DataPages;
}
