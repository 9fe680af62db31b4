import type { BrowserProbe, PageSigns, Probe } from '../../contract/session.ts';

export type GetProbe = Extract<Probe, { by: 'get' }>;

export type Suspicion = 'none' | 'weak' | 'strong';

export type Verdict = 'signed_in' | 'signed_out' | 'challenged' | 'unavailable';

const TRAITS = ['status', 'place', 'blocked', 'loginForm', 'signInLink', 'signOutLink'] as const;

/** 419 and 440 are what Laravel and IIS answer when a session has timed out. */
const WALL_STATUSES = new Set([400, 401, 403, 404, 419, 440]);

/** A sign-in form beside this much text is a box in the margin of a real page. */
const SHORTEST_PAGE_WITH_CONTENT = 2000;

/** A refusal in plain words or JSON is shorter than this, and varies by less from page to page. */
const REFUSAL_LENGTH = 200;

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

/**
 * How much a page suggests that the session has ended. A `strong` suspicion is always put to the probe. A `weak` one
 * is a page that reads well but may be the signed-out version, such as a teaser.
 */
export function suspicionOf(signs: PageSigns, probe: Probe | null): Suspicion {
  const known = probe?.by === 'get' ? probe : undefined;
  if (signs.blocked || signs.challenge || isWall(signs) || hasWallStatus(signs, known)) return 'strong';
  if (signs.status >= 400 || (signs.signOutLink && !known?.signedOut.signOutLink)) return 'none';
  if (signs.moved) return 'strong';
  const unexpectedWayIn = signs.loginForm || (signs.signInLink && !known?.signedIn.signInLink);
  return unexpectedWayIn || (known && mayBeSignedOutVersion(signs, known)) ? 'weak' : 'none';
}

/** The same for a page in the browser, whose links and length are not those that a GET finds. */
export function suspicionOfDrawn(signs: PageSigns, probe: Probe | null): Suspicion {
  const suspicion = suspicionOf(signs, null);
  const known = probe?.by === 'get' ? probe : undefined;
  if (suspicion === 'strong' || hasWallStatus(signs, known)) return 'strong';
  return signs.dataRefused || (known && hasMuteWall(known) && !signs.signOutLink) ? 'weak' : suspicion;
}

function hasWallStatus({ status }: PageSigns, known: GetProbe | undefined): boolean {
  return WALL_STATUSES.has(status) || (status >= 400 && status === known?.signedOut.status);
}

function mayBeSignedOutVersion({ status, textLength, signOutLink }: PageSigns, known: GetProbe): boolean {
  const { signedIn, signedOut } = known;
  if (signedIn.signOutLink && !signOutLink) return true;
  if (status === signedOut.status && textLength === signedOut.textLength) return true;
  const longestRefusal = REFUSAL_LENGTH + (hasMuteWall(known) ? signedOut.textLength : 0);
  return !signOutLink && textLength > 0 && textLength < longestRefusal;
}

/** Whether a page's build, and not only its wording, shows that the first visitor was signed in and the second not. */
export function tellsApart(signedIn: PageSigns, signedOut: PageSigns): boolean {
  if (!isOpen(signedIn) || obstacleIn(signedOut)) return false;
  return differences(signedIn, signedOut).length > 0;
}

export function isOpen(signs: PageSigns): boolean {
  return signs.status < 300 && !signs.blocked && !signs.challenge && !isWall(signs);
}

export function looksSame(a: PageSigns, b: PageSigns): boolean {
  return differences(a, b).length === 0 && a.textLength === b.textLength;
}

/** Reads the probe page. Returns nothing if it has changed since it was learnt and matches neither visit. */
export function judgeProbe({ signedIn, signedOut }: GetProbe, signs: PageSigns): Verdict | undefined {
  const obstacle = obstacleIn(signs);
  if (obstacle) return obstacle;
  if (signs.signOutLink && !signedOut.signOutLink) return 'signed_in';
  if (isWall(signs)) return 'signed_out';
  const traits = differences(signedIn, signedOut);
  const matches = (known: PageSigns): boolean =>
    traits.length > 0 ? traits.every((trait) => signs[trait] === known[trait]) : looksSame(signs, known);
  if (matches(signedIn)) return 'signed_in';
  return matches(signedOut) ? 'signed_out' : undefined;
}

/** A probe page that has been deleted says nothing any more. */
export function isGone({ signedOut }: GetProbe, { status }: PageSigns): boolean {
  return (status === 404 || status === 410) && status !== signedOut.status;
}

/** Reads a page that was drawn in the browser, where there is no signed-out visit to compare with. */
export function judgeDrawnPage({ getsAllData }: BrowserProbe, signs: PageSigns): Verdict {
  const asksToSignIn = signs.blocked || isWall(signs) || (signs.signInLink && !signs.signOutLink);
  return obstacleIn(signs) ?? (asksToSignIn || (getsAllData && signs.dataRefused) ? 'signed_out' : 'signed_in');
}

/** Whether the site's wall looks like any page, with no status, redirect, form or link to know it by. */
function hasMuteWall({ signedOut }: GetProbe): boolean {
  return suspicionOf(signedOut, null) === 'none' && signedOut.status < 400;
}

/** A bot check or an outage says nothing about the session. */
function obstacleIn(signs: PageSigns): Verdict | undefined {
  if (signs.challenge) return 'challenged';
  return signs.status >= 500 || signs.status === 429 ? 'unavailable' : undefined;
}

function differences(a: PageSigns, b: PageSigns): (typeof TRAITS)[number][] {
  return TRAITS.filter((trait) => a[trait] !== b[trait]);
}
