import { KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { passwordGuard } from '../sign-in/secrets.ts';
import type { BlindPassword } from '../view/password.ts';

/** The password of the persona that a lease's run plays, with the rules for where it may go (promise 4). */
export function personaPassword({ caller, site, signedIn }: Lease): BlindPassword | undefined {
  const account = caller.persona?.account;
  if (!account) return undefined;
  const belongs = (origin: string): boolean => {
    const url = URL.parse(origin);
    return url !== null && insideBoundary(site.domains, url) && insideBoundary(account.domains, url);
  };
  return {
    secret: account.password,
    guard: passwordGuard(account.password, belongs),
    judge(origin) {
      // Signing in as the persona here would put its account in the place of the site's own session.
      if (signedIn) {
        const detail = `This run uses the stored login of ${site.name}, so the persona's own password is not typed.`;
        return new KeyporterError('forbidden', `${detail} Go on as the user who is signed in.`);
      }
      if (belongs(origin)) return undefined;
      const detail = `That field belongs to ${origin}, outside the domains that the password was made for.`;
      return new KeyporterError('outside_boundary', `${detail} Use the site's own form.`);
    },
  };
}
