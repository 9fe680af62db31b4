// A verdict on a session needs evidence: a difference between what it gets and what a stranger gets.
import type { BrowserProbe, GetProbe, PageSigns, Probe } from '../../contract/session.ts';
import { isOpen, isWall } from './judge.ts';

export type Verdict = 'signed_in' | 'signed_out' | 'challenged' | 'unavailable';

const TRAITS = ['status', 'place', 'blocked', 'loginForm', 'signInLink', 'signOutLink'] as const;

/** A date or a counter changes a page's length by this much. */
const NOISE_CHARACTERS = 2;
/** What a page's length may drift by, as a share of the gap between its two versions, or else of itself. */
const DRIFT = { ofGap: 0.25, ofPage: 0.1 };
/** What it may differ by from one visit to the next, as a share of that gap. */
const JITTER = 0.08;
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

/** A page that says less may only have had its cookie banner closed, which a failed sign-in does too. */
export function saysMore(signedIn: PageSigns, signedOut: PageSigns): boolean {
  return differsInWording(signedIn, signedOut) && signedIn.textLength > signedOut.textLength;
}

/** Whether two visits got one page. Here every character counts, since the pages may have few. */
export function isSame(one: PageSigns, other: PageSigns): boolean {
  return differences(one, other).length === 0 && !one.dataRefused === !other.dataRefused && gapOf(one, other) === 0;
}

/** Whether a page is one of two versions, which is the first. */
function isVersion(signs: PageSigns, version: PageSigns, other: PageSigns): boolean {
  return differences(signs, version).length === 0 && gapOf(signs, version) <= gapOf(version, other) * DRIFT.ofGap;
}

/** Whether a visit right after `version` got so nearly the same that the gap to `other` is no chance. */
export function repeats(signs: PageSigns, version: PageSigns, other: PageSigns): boolean {
  return isVersion(signs, version, other) && gapOf(signs, version) <= gapOf(version, other) * JITTER;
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

/**
 * What a site shows while it is down, with any status: a few words in any language with no way in or out, or a page
 * of any length whose heading says so.
 */
export function isNotice(signs: PageSigns): boolean {
  const { loginForm, signInLink, signOutLink, blocked, teaser, maintenance, textLength } = signs;
  if (loginForm || signOutLink || blocked || teaser) return false;
  return !!maintenance || (!signInLink && textLength < LONGEST_NOTICE);
}

/** Whether the probe page is a notice that it never was, with the session or without. */
export function isNewNotice({ signedIn, signedOut }: Probe, signs: PageSigns): boolean {
  const isAlike = (known: PageSigns): boolean => known.status === signs.status && gapOf(signs, known) <= driftOf(known);
  // A site may be about maintenance.
  const was = (known: PageSigns | undefined): boolean =>
    !known ||
    (signs.maintenance
      ? !!known.maintenance || (isAlike(known) && !known.loginForm)
      : isNotice(known) && isAlike(known));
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
