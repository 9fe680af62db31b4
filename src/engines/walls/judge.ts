/** What one visit to a page says about being signed in. Both engines produce it. */
export interface Look {
  status: number;
  /** The host and path at which the redirects ended. */
  place: string;
  /** That is another page than the one asked for. */
  moved: boolean;
  /** A redirect led where the caller may not go, so the visit ended there. */
  blocked: boolean;
  loginForm: boolean;
  signInLink: boolean;
  signOutLink: boolean;
  challenge: boolean;
  /** In the browser, the site answered a script's request for data with 401. */
  dataRefused?: boolean;
  /** Characters of visible text, or 0 if they were not counted. */
  textLength: number;
}

/** A page that is known to tell signed in from signed out (promise 5). */
export type Probe =
  | { by: 'get'; url: string; signedIn: Look; signedOut: Look }
  /** For sites that show the difference only once their scripts have run. */
  | BrowserProbe;

export interface BrowserProbe {
  by: 'browser';
  url: string;
  /** Signed in, the page got all the data that it asked for. So a refusal there means that the session has ended. */
  getsAllData?: boolean;
}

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
export function isWall(look: Look): boolean {
  if (look.status === 401) return true;
  const isBare = look.moved || look.status >= 400 || look.textLength < SHORTEST_PAGE_WITH_CONTENT;
  return look.loginForm && !look.signOutLink && isBare;
}

/** A sign-in page may show its form to anyone. Only another page that turns into one is evidence without a probe. */
export function turnedAway(look: Look): boolean {
  return isWall(look) && (look.moved || look.status >= 400);
}

/**
 * How much a page suggests that the session has ended. A `strong` suspicion is always put to the probe. A `weak` one
 * is a page that reads well but may be the signed-out version, such as a teaser.
 */
export function suspicionOf(look: Look, probe: Probe | null): Suspicion {
  const known = probe?.by === 'get' ? probe : undefined;
  if (look.blocked || look.challenge || isWall(look) || hasWallStatus(look, known)) return 'strong';
  if (look.status >= 400 || (look.signOutLink && !known?.signedOut.signOutLink)) return 'none';
  if (look.moved) return 'strong';
  const unexpectedWayIn = look.loginForm || (look.signInLink && !known?.signedIn.signInLink);
  return unexpectedWayIn || (known && mayBeSignedOutVersion(look, known)) ? 'weak' : 'none';
}

/** The same for a page in the browser, whose links and length are not those that a GET finds. */
export function suspicionOfDrawn(look: Look, probe: Probe | null): Suspicion {
  const suspicion = suspicionOf(look, null);
  const known = probe?.by === 'get' ? probe : undefined;
  if (suspicion === 'strong' || hasWallStatus(look, known)) return 'strong';
  return look.dataRefused || (known && hasMuteWall(known) && !look.signOutLink) ? 'weak' : suspicion;
}

function hasWallStatus({ status }: Look, known: GetProbe | undefined): boolean {
  return WALL_STATUSES.has(status) || (status >= 400 && status === known?.signedOut.status);
}

function mayBeSignedOutVersion({ status, textLength, signOutLink }: Look, known: GetProbe): boolean {
  const { signedIn, signedOut } = known;
  if (signedIn.signOutLink && !signOutLink) return true;
  if (status === signedOut.status && textLength === signedOut.textLength) return true;
  const longestRefusal = REFUSAL_LENGTH + (hasMuteWall(known) ? signedOut.textLength : 0);
  return !signOutLink && textLength > 0 && textLength < longestRefusal;
}

/** Whether a page's build, and not only its wording, shows that the first visitor was signed in and the second not. */
export function tellsApart(signedIn: Look, signedOut: Look): boolean {
  if (!isOpen(signedIn) || obstacleIn(signedOut)) return false;
  return differences(signedIn, signedOut).length > 0;
}

export function isOpen(look: Look): boolean {
  return look.status < 300 && !look.blocked && !look.challenge && !isWall(look);
}

export function looksSame(a: Look, b: Look): boolean {
  return differences(a, b).length === 0 && a.textLength === b.textLength;
}

/** Reads the probe page. Returns nothing if it has changed since it was learnt and matches neither look. */
export function judgeProbe({ signedIn, signedOut }: GetProbe, look: Look): Verdict | undefined {
  const obstacle = obstacleIn(look);
  if (obstacle) return obstacle;
  if (look.signOutLink && !signedOut.signOutLink) return 'signed_in';
  if (isWall(look)) return 'signed_out';
  const traits = differences(signedIn, signedOut);
  const matches = (known: Look): boolean =>
    traits.length > 0 ? traits.every((trait) => look[trait] === known[trait]) : looksSame(look, known);
  if (matches(signedIn)) return 'signed_in';
  return matches(signedOut) ? 'signed_out' : undefined;
}

/** A probe page that has been deleted says nothing any more. */
export function isGone({ signedOut }: GetProbe, { status }: Look): boolean {
  return (status === 404 || status === 410) && status !== signedOut.status;
}

/** Reads a page that was drawn in the browser, where there is no signed-out look to compare with. */
export function judgeDrawnPage({ getsAllData }: BrowserProbe, look: Look): Verdict {
  const asksToSignIn = look.blocked || isWall(look) || (look.signInLink && !look.signOutLink);
  return obstacleIn(look) ?? (asksToSignIn || (getsAllData && look.dataRefused) ? 'signed_out' : 'signed_in');
}

/** Whether the site's wall looks like any page, with no status, redirect, form or link to know it by. */
function hasMuteWall({ signedOut }: GetProbe): boolean {
  return suspicionOf(signedOut, null) === 'none' && signedOut.status < 400;
}

/** A bot check or an outage says nothing about the session. */
function obstacleIn(look: Look): Verdict | undefined {
  if (look.challenge) return 'challenged';
  return look.status >= 500 || look.status === 429 ? 'unavailable' : undefined;
}

function differences(a: Look, b: Look): (typeof TRAITS)[number][] {
  return TRAITS.filter((trait) => a[trait] !== b[trait]);
}
