import type { AccessRequest } from '../contract/api/requests.ts';
import { LIMITS } from '../contract/limits.ts';

export const RENEWAL = `${LIMITS.grantRenewalMs / 3_600_000} hours`;

const LAPSES = {
  expired: 'Its grant has expired.',
  off: 'Its grant was switched off.',
  unconfirmed: 'Its grant is on hold, as someone else edited the agent.',
};

/** Whether a plain yes gives a grant that has run out a new end. */
export function renews({ kind, grant }: AccessRequest): boolean {
  return kind === 'site' && !!grant?.expiresAt && Date.parse(grant.expiresAt) <= Date.now();
}

/** What a yes does to the grant that the agent has already, if it does anything. */
export function whatAllowingDoes(request: AccessRequest): string | undefined {
  const { kind, status, grant } = request;
  if (kind !== 'site' || status !== 'open' || !grant || grant.state === 'on') return undefined;
  const terms = [
    renews(request) && `for ${RENEWAL}`,
    grant.access !== 'read' && 'for reading only',
    grant.showCredentials && 'with credentials masked',
    grant.paths.length > 0 && `still limited to ${grant.paths.join(', ')}`,
  ].filter(Boolean);
  return `${LAPSES[grant.state]} Allowing brings it back${terms.length > 0 ? ` ${terms.join(', ')}` : ''}.`;
}
