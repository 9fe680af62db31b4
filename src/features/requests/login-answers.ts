import type { LoginInput } from '../../contract/api/sites.ts';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { Member } from '../../core/identity/members.ts';
import { type SiteRecord, siteById } from '../../core/sites/sites.ts';
import type { Engines } from '../../engines/engines.ts';
import { enterLogin } from '../../engines/session/enter-login.ts';
import { openSignInRequests, updateOpenRequest } from './records.ts';

declare module '../../core/events.ts' {
  interface Events {
    /** A member has answered a request with a login. Emitting it throws unless the site is then signed in. */
    'login-answered': [member: Member, site: SiteRecord, login: LoginInput];
  }
}

/** Has the engines, which start after the requests, try the logins that answer them. */
export function tryLoginAnswers(engines: Engines): void {
  engines.events.on('login-answered', async (member, site, login) => {
    const { signedIn, detail } = await enterLogin(engines, member, site, { login });
    if (signedIn) return;
    const code = (await siteById(engines.db, site.id))?.problemCode ?? 'sign_in_unverified';
    throw new KeyporterError(code as ErrorCode, detail);
  });
  // A later epoch passes for an answer, which a login is only once it has signed in.
  engines.events.on('login-entered', async (tx, site) => {
    for (const { id } of await openSignInRequests(tx, site.id))
      await updateOpenRequest(tx, id, { siteEpoch: site.epoch });
  });
}
