import type { Access } from '../../core/core.ts';
import type { Login } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { SignInTask } from '../../engines/sign-in/task.ts';
import { findInbox } from './addresses.ts';
import { useUpMail } from './mailbox.ts';

/** For all the messages of one sign-in. It leaves the sign-in time to end in good order, and ask a person. */
const PATIENCE_MS = 60_000;

/** A login that signs in by mail alone is stored with an empty password. */
export function hasPassword(login: Login): boolean {
  return login.password.reveal() !== '';
}

/**
 * The site's inbox, for one sign-in. It serves only its keeper's login: anyone else who stored one could widen the
 * site, and have the keeper's codes typed where they like.
 */
export async function signInMail(
  access: Access,
  site: SiteRecord,
  login: Login,
  signal: AbortSignal,
): Promise<SignInTask['mail']> {
  if ((await findInbox(access.db, site.id))?.keeperId !== login.storedBy) return undefined;
  const giveUpAt = Date.now() + PATIENCE_MS;
  return {
    next: (since, find) => useUpMail(access, site.id, since, find, { timeoutMs: giveUpAt - Date.now(), signal }),
  };
}
