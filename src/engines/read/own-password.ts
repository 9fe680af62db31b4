import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { type Boundary, insideBoundary } from '../../core/policy/boundary.ts';
import { passwordGuard } from '../sign-in/secrets.ts';
import type { BlindPassword } from '../view/step-context.ts';

/** That password, with the rules for where it may go (promise 4). */
export function ownPassword({ site, signedIn }: Lease, account: OwnAccount): BlindPassword {
  const belongs = (origin: string): boolean => {
    const url = URL.parse(origin);
    return url !== null && insideBoundary(site.domains, url) && insideBoundary(account.domains, url);
  };
  return {
    secret: account.password,
    guard: passwordGuard(account.password, belongs),
    judge(origin) {
      // Signing in with it here would put that account in the place of the site's own session.
      if (signedIn) {
        const detail = `This run uses the stored login of ${site.name}, so its own password is not typed.`;
        return new KeyporterError('forbidden', `${detail} Go on as the user who is signed in.`);
      }
      if (belongs(origin)) return undefined;
      const detail = `That field belongs to ${origin}, outside the domains that the password was made for.`;
      return new KeyporterError('outside_boundary', `${detail} Use the site's own form.`);
    },
  };
}

/** An account that is a run's own, and not a site's. The gateway types its password, which the agent never sees. */
export interface OwnAccount {
  password: Secret;
  /** The boundary that the password was made for. Widening a site later does not widen this. */
  domains: Boundary;
}
