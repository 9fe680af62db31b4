import type { Confirmation } from '../../contract/session.ts';
import type { Field } from './forms.ts';
import { findWays, type Link, type SignOut } from './links.ts';
import { CAPTCHA, plain, ROBOT_CHECK } from './words.ts';

/** What a page says about being signed in. Each fact is a suspicion, for a probe to confirm. */
export interface PageFacts {
  /** A visible form asks for an existing password, or is plainly the username step of a sign-in. */
  loginForm: boolean;
  signInLink: boolean;
  signOutLink: boolean;
  /** The page is a bot-check interstitial, not merely a page with a CAPTCHA widget. */
  challenge: boolean;
  confirmation?: Confirmation | undefined;
}

/** A page, as either engine sees it. */
export interface WallPage {
  links: Link[];
  /** Where its forms post to. One that only a script sends may be the way out. */
  actions: string[];
  /** How many links and buttons it has. `links` may leave out those that `mayBeWay` rules out. */
  linkCount: number;
  isAboutSignIn(): boolean;
  /** Whether it plainly asks for a password or a username. It is asked once. */
  asksToSignIn(signedIn: boolean, sparse: boolean): boolean;
  /** Nothing, if it holds too much to be a bot check. */
  botCheck(): BotCheck | undefined;
}

export interface BotCheck {
  title: string;
  /** Its text, if it has a script or a form with which to check anything. */
  text: string;
  fields: Field[];
  /** It has a part that only the interstitials of bot-check services have. */
  interstitial: boolean;
  widget: 'open' | 'solved' | 'none';
}

/** A step of a sign-in has no more links and buttons than this, and a page of an application has. */
export const SPARSE_LINKS = 25;
export const INTERSTITIAL_ID = /^(?:(?:cf-)?challenge-(?:form|running|stage)|px-captcha)$/;
export const WIDGET_CLASSES = ['g-recaptcha', 'h-captcha', 'cf-turnstile', 'frc-captcha'];
/** A page with more than this only speaks of robots. */
const NOTICE = { links: 10, characters: 1500 };

/** The one rule by which a GET and the browser both know a wall. */
export function readFacts(page: WallPage): { facts: PageFacts; signOut: SignOut } {
  const { signInLink, signOut, chooser } = findWays(page.links, page.actions);
  const sparse = page.linkCount <= SPARSE_LINKS;
  // Around a form that asks to sign in, a hidden sign-out link is part of a frame that every page shares.
  const mayBeMenu = signOut === 'hidden' && !signInLink;
  const signedIn = signOut === 'shown' || (mayBeMenu && !sparse && !page.isAboutSignIn());
  const asks = page.asksToSignIn(signedIn, sparse);
  const loginForm = asks || (chooser && !signedIn && sparse);
  const signOutLink = signOut === 'shown' || (mayBeMenu && !asks);
  const check = !asks && !signOutLink && sparse ? page.botCheck() : undefined;
  const challenge = check !== undefined && isChallenge(check, page.linkCount);
  return { facts: { loginForm, signInLink, signOutLink, challenge }, signOut };
}

/** Whether a page is a test for robots and little else. */
function isChallenge({ title, text, fields, interstitial, widget }: BotCheck, links: number): boolean {
  const [field, ...others] = fields;
  if (others.length > 0) return false;
  if (interstitial || /^(?:just a moment|attention required)/.test(plain(title))) return true;
  if (field ? CAPTCHA.test(field.words) : widget === 'open') return true;
  const isNotice = text !== '' && text.length <= NOTICE.characters && links <= NOTICE.links;
  return isNotice && widget !== 'solved' && ROBOT_CHECK.test(plain(`${title} ${text}`));
}
