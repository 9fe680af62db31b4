import { KeyporterError } from '../../contract/errors.ts';
import type { OutgoingRequest } from '../../contract/traffic.ts';
import { type Boundary, boundaryCovers, insideBoundary } from './boundary.ts';
import { withinPaths } from './paths.ts';
import { authorityOf, judgeUrlShape, type Target, targetOf } from './url.ts';

/** Where one piece of work may go, and what it may do there. */
export interface Reach {
  domains: Boundary;
  /** Empty except while signing in. */
  signInOrigins: readonly string[];
  /** Keeps a page's assets and API calls inside the boundary too. */
  strict: boolean;
  access: 'read' | 'ask' | 'act';
  /** The credentials that a page shows, such as API keys, are not masked. */
  showCredentials?: boolean;
  paths: readonly string[];
}

/** Decides on where one request or redirect hop goes. What it does is judged later, as is its address, by the dialer. */
export function judgeRequest(reach: Reach, request: OutgoingRequest): KeyporterError | undefined {
  const { url, kind } = request;
  const malformed = judgeUrlShape(url);
  if (malformed) return malformed;
  if (!insideBoundary(reach.domains, url)) {
    const tolerated = reach.signInOrigins.includes(url.origin) || (kind !== 'page' && !reach.strict);
    return tolerated ? undefined : outsideBoundary(url.origin, reach.domains, request.redirected);
  }
  if (kind === 'asset') return undefined;
  if (!withinPaths(reach.paths, url)) {
    return new KeyporterError(
      'path_not_granted',
      `This grant covers only ${reach.paths.join(', ')}. Stay within that, or ask the site's owner to widen it.`,
    );
  }
  return undefined;
}

/** Whether the site itself names the target, which a private host needs before it opens. */
export function namesTarget(reach: Reach, target: Target): boolean {
  const authority = authorityOf(target);
  return (
    boundaryCovers(reach.domains, target) ||
    reach.signInOrigins.some((origin) => authorityOf(targetOf(new URL(origin))) === authority)
  );
}

export function outsideBoundary(where: string, domains: Boundary, redirected = false): KeyporterError {
  const step = `Approved: ${domains.join(', ')}. Its owner can approve more with \`keyporter site edit --domains\`.`;
  return redirected
    ? new KeyporterError('redirect_outside_boundary', `The page redirects to ${where}, outside this site. ${step}`)
    : new KeyporterError('outside_boundary', `${where} is outside this site. ${step}`);
}
