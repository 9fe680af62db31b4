// A verdict on a session needs evidence: a difference between what it gets and what a stranger gets.
import type { BrowserProbe, GetProbe, PageSigns, Probe } from '../../contract/session.ts';
import { isOpen, isWall } from './judge.ts';

export type Verdict = 'signed_in' | 'signed_out' | 'challenged' | 'unavailable';

const TRAITS = ['status', 'place', 'blocked', 'loginForm', 'signInLink', 'signOutLink'] as const;

/** A date or a counter changes a page's length by this much. */
const NOISE_CHARACTERS = 2;
/** What a page's length may drift by, as a share of the gap between its two versions, or else of itself. */
const DRIFT = { ofGap: 0.25, ofPage: 0.1 };
/** A notice that stands in for a whole site says no more than this. */
const LONGEST_NOTICE = 600;

/** Whether a page's build, and not only its wording, shows that the first visitor was signed in and the second not. */
export function tellsApart(signedIn: PageSigns, signedOut: PageSigns): boolean {
  if (!isOpen(signedIn) || obstacleIn(signedOut)) return false;
  // What only the first visitor is asked, or is sent elsewhere for, is a step of the sign-in and not its end.
  const isAsked = signedIn.loginForm && !signedOut.loginForm;
  return (
    !isAsked && (differences(signedIn, signedOut).length > 0 || (!!signedOut.dataRefused && !signedIn.dataRefused))
  );
}

/** Whether two pages of one build say different things. */
export function differsInWording(signedIn: PageSigns, signedOut: PageSigns): boolean {
  return isOpen(signedIn) && isOpen(signedOut) && gapOf(signedIn, signedOut) > NOISE_CHARACTERS;
}

/** Whether a page is one of two versions, which is the first. */
export function isVersion(signs: PageSigns, version: PageSigns, other: PageSigns): boolean {
  return differences(signs, version).length === 0 && gapOf(signs, version) <= gapOf(version, other) * DRIFT.ofGap;
}

/** Whether the probe page is now the same with the session and without it. */
export function isSameForStranger({ signedIn, signedOut }: GetProbe, signs: PageSigns, stranger: PageSigns): boolean {
  const drift = tellsApart(signedIn, signedOut) ? driftOf(stranger) : gapOf(signedIn, signedOut) * DRIFT.ofGap;
  return differences(signs, stranger).length === 0 && gapOf(signs, stranger) <= drift;
}

/** Reads the probe page. Returns nothing if it has changed since it was learnt and matches neither visit. */
export function judgeProbe({ signedIn, signedOut }: GetProbe, signs: PageSigns): Verdict | undefined {
  const obstacle = obstacleIn(signs);
  if (obstacle) return obstacle;
  if (signs.signOutLink && !signedOut.signOutLink) return 'signed_in';
  if (isWall(signs)) return 'signed_out';
  const traits = differences(signedIn, signedOut);
  const matches = (known: PageSigns, other: PageSigns): boolean =>
    traits.length > 0 ? traits.every((trait) => signs[trait] === known[trait]) : isVersion(signs, known, other);
  if (matches(signedIn, signedOut)) return 'signed_in';
  return matches(signedOut, signedIn) ? 'signed_out' : undefined;
}

/** Reads the probe page as the browser drew it. */
export function judgeDrawnPage(probe: BrowserProbe, signs: PageSigns): Verdict {
  const { signedIn, signedOut, getsAllData } = probe;
  const isNew = (trait: 'loginForm' | 'signInLink'): boolean => signs[trait] && !signedIn?.[trait];
  const asksToSignIn =
    signs.blocked ||
    isWall(signs) ||
    (isNew('loginForm') && !!signedOut?.loginForm) ||
    (isNew('signInLink') && !signs.signOutLink);
  const isAsBefore = !!signedIn && !!signedOut && hasMuteWall(probe) && isVersion(signs, signedOut, signedIn);
  const hasEnded = asksToSignIn || isAsBefore || (getsAllData && signs.dataRefused);
  return obstacleIn(signs) ?? (hasEnded ? 'signed_out' : 'signed_in');
}

/** Whether the site's wall looks like any page, with no status, redirect, form or link to know it by. */
export function hasMuteWall({ signedIn, signedOut }: Probe): boolean {
  if (!signedIn || !signedOut || !isOpen(signedOut) || signedOut.textLength === 0) return false;
  if (!tellsApart(signedIn, signedOut) && !differsInWording(signedIn, signedOut)) return false;
  const offersWayIn = signedOut.loginForm || (signedOut.signInLink && !signedIn.signInLink);
  return !offersWayIn && !signedOut.dataRefused && signedOut.place === signedIn.place;
}

/** A few words, with no way in or out: what a site shows while it is down, in any language and with any status. */
export function isNotice(signs: PageSigns): boolean {
  const { loginForm, signInLink, signOutLink, blocked, teaser, textLength } = signs;
  return !loginForm && !signInLink && !signOutLink && !blocked && !teaser && textLength < LONGEST_NOTICE;
}

/** Whether the probe page is a notice that it never was, with the session or without. */
export function isNewNotice({ signedIn, signedOut }: Probe, signs: PageSigns): boolean {
  const was = (known: PageSigns | undefined): boolean =>
    !known || (isNotice(known) && known.status === signs.status && gapOf(signs, known) <= driftOf(known));
  return isNotice(signs) && !obstacleIn(signs) && !was(signedIn) && !was(signedOut);
}

/** A probe page that has been deleted says nothing any more. */
export function isGone({ signedOut }: GetProbe, { status }: PageSigns): boolean {
  return (status === 404 || status === 410) && status !== signedOut.status;
}

/** A bot check or an outage says nothing about the session. */
export function obstacleIn(signs: PageSigns): Verdict | undefined {
  if (signs.challenge) return 'challenged';
  return signs.status >= 500 || signs.status === 429 ? 'unavailable' : undefined;
}

function differences(a: PageSigns, b: PageSigns): (typeof TRAITS)[number][] {
  return TRAITS.filter((trait) => a[trait] !== b[trait]);
}

function gapOf(a: PageSigns, b: PageSigns): number {
  return Math.abs(a.textLength - b.textLength);
}

function driftOf({ textLength }: PageSigns): number {
  return textLength * DRIFT.ofPage + NOISE_CHARACTERS;
}
