import type { PageSigns, Probe } from '../../contract/session.ts';

/**
 * How much a page suggests that the session has ended.
 *
 * - `none`: it shows that the session holds, or it is an error that no wall looks like.
 * - `unproven`: it shows nothing either way. A list that is empty for strangers is such a page.
 * - `weak`: it reads well, but offers to sign in or says that it holds something back.
 * - `strong`: it is a wall, or another page than the one asked for.
 */
export type Suspicion = 'none' | 'unproven' | 'weak' | 'strong';

/** 419 and 440 are what Laravel and IIS answer when a session has timed out. */
const WALL_STATUSES = new Set([400, 401, 403, 404, 419, 440]);

/** A sign-in form beside this much text is a box in the margin of a real page. */
const SHORTEST_PAGE_WITH_CONTENT = 2000;

export function placeOf(url: URL): string {
  return url.host.replace(/^www\./, '') + url.pathname.replace(/\/+$/, '');
}

/** Whether the page is nothing but a demand to sign in. It is never returned as content. */
export function isWall(signs: PageSigns): boolean {
  if (signs.status === 401) return true;
  const isBare = signs.moved || signs.status >= 400 || signs.textLength < SHORTEST_PAGE_WITH_CONTENT;
  return signs.loginForm && !signs.signOutLink && isBare;
}

/** A sign-in page may show its form to anyone. Only another page that turns into one is evidence without a probe. */
export function turnedAway(signs: PageSigns): boolean {
  return isWall(signs) && (signs.moved || signs.status >= 400);
}

export function isOpen(signs: PageSigns): boolean {
  return signs.status < 300 && !signs.blocked && !signs.challenge && !isWall(signs);
}

export function suspicionOf(signs: PageSigns, probe: Probe | null): Suspicion {
  const { status } = signs;
  const hasWallStatus = WALL_STATUSES.has(status) || (status >= 400 && status === probe?.signedOut?.status);
  if (signs.blocked || signs.challenge || isWall(signs) || hasWallStatus) return 'strong';
  if (status >= 400) return 'none';
  const offersWayOut = signs.signOutLink && !probe?.signedOut?.signOutLink;
  if (signs.moved && !offersWayOut) return 'strong';
  if (signs.loginForm || signs.dataRefused) return 'weak';
  if (offersWayOut) return 'none';
  return signs.teaser || (signs.signInLink && !probe?.signedIn?.signInLink) ? 'weak' : 'unproven';
}
