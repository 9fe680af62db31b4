import { SIGN_OUT_VERB, signsOut } from '../writes/sign-out.ts';
import {
  identifierWords,
  PASSWORD,
  RECOVER,
  SAVE,
  SIGN_IN,
  SIGN_OUT,
  SIGN_UP,
  THROUGH,
  UNRELATED,
  withoutAccents,
} from './words.ts';

/** A link or a button, as either engine sees it. What is slow to find out is asked only where it matters. */
export interface Link {
  /** What it says, in plain form. */
  label: string;
  /** Where it, or its form, leads, as written. */
  address: string;
  /** Its id and classes, as written. The browser adds those of a menu item that holds nothing else. */
  hooks: string;
  hasHref: boolean;
  isVisible(): boolean;
  /** It is in a header, a menu or a list, and not in a form. */
  isInMenu(): boolean;
}

export type SignOut = 'shown' | 'hidden' | 'none';

export interface Ways {
  signInLink: boolean;
  signOut: SignOut;
  /** There is a "Sign in with …". */
  chooser: boolean;
}

export const LONGEST_LINK = 40;
/** The word ends the path or a parameter, so `/blog/login-tips` and `/login/forgot` do not count. */
export const SIGN_IN_ADDRESS =
  /(?:^|[/=?&_.:-])(?:user)?(?:log|sign)[_-]?(?:in|on)(?:\.\w+)?\/?(?:$|[?&#;])|sessions?\/new|\/\/(?:log|sign)in\.[^/?]+\/?(?:$|\?)/i;
export const SIGN_IN_QUERY = /[?&](?:client_id|SAMLRequest|wtrealm|service|redirect\w*|return\w*)=/i;
export const SIGN_IN_PATH = /\/(?:auth|authorize|oauth2?|saml2?|sso)(?:\/|$)/;
/** Where to come back to, which on a sign-in link may be a sign-out, and the other way round. */
const RETURN_ADDRESS = /([?&])(?:next|re(?:turn|dir)|continue|from|back|url|q(?==[^&/]*(?:&|$)))\w*=[^&]*/gi;
const SIGN_OUT_HOOK = /(?:^|[\s_#-])(?:log|sign)[_-]?out(?:[_-]?(?:link|btn|button))?(?:$|\s)/i;
const SIGN_IN_HOOK = /(?:^|[\s_-])(?:log|sign)[_-]?in(?:[_-]?link)?(?:$|\s)/i;
const SIGN_OUT_LABEL = new RegExp(`^\\P{L}{0,4}(?:${SIGN_OUT.source})(?!\\p{L})`, 'u');
const SIGN_UP_WORD = new RegExp(`${SIGN_UP.source}\\S*`);
const WAY_ADDRESS = new RegExp(`(?:log|sign)[_-]?[io]n|sessions?/new|${SIGN_OUT_VERB}`, 'i');
const WAY_HOOK = /(?:log|sign)[_-]?(?:in|out)/i;
const WAY_WORDS = new RegExp(`(?<![a-z])(?![ -@])(?:${SIGN_IN.source}|${SIGN_OUT.source})`, 'i');
const RENEW =
  /\b(?:new|renew|neues|nouveau|nuev[ao]|nov[ao]|nuov[ao]|zurucksetzen|reinitiali\w+|restablecer|redefinir)\b|сброс|重置|再設定/;
const ALTERING = '(?:change|reset|forgot(?:ten)?|lost|recover[y]?|update|new|set|edit)';
const ALTERING_ADDRESS = new RegExp(
  `\\b(?:${ALTERING} ?(?:my |your )?(?:pass(?:word|wd)?|pwd?|credentials?)|(?:passwords?|passwd|pwd?) ?${ALTERING})\\b`,
);
/** What may stand beside "Log in" without changing its meaning. */
const FILLER =
  /\b(?:or|here|now|please|to|your|my|account|member|customer|user|staff|admin|continue|oder|ou|o)\b|[^\p{L}]/gu;
/** "Log in to read on", as against "Login history". */
const INVITATION = new RegExp(
  `^\\P{L}{0,4}(?:${SIGN_IN.source}),? (?:to|for|and|or|um|und|pour|para|per|om|en|чтобы|или|в|به) `,
  'u',
);

/** Rules out most links of a page at a fraction of the cost of the rules. It takes the label as written. */
export function mayBeWay(label: string, address: string, classes: string, id: string): boolean {
  return (
    WAY_ADDRESS.test(address) || WAY_HOOK.test(classes) || WAY_HOOK.test(id) || WAY_WORDS.test(withoutAccents(label))
  );
}

/** The ways in and out that a page offers. Either may be in a closed menu. */
export function findWays(links: Link[], actions: string[]): Ways {
  let signOut: SignOut = actions.some(signsOut) ? 'hidden' : 'none';
  const signIn = { shown: false, likely: false, chooser: false };
  for (const link of links) {
    const { label, address } = link;
    if (isSignOut(link)) signOut = signOut === 'shown' || link.isVisible() ? 'shown' : 'hidden';
    else if (label.length > LONGEST_LINK) continue;
    else if (isSignIn(link)) {
      signIn.shown ||= link.isVisible();
      signIn.likely ||= address !== '' && SIGN_IN.test(label);
    } else if (SIGN_IN.test(label) && link.isVisible()) {
      signIn.chooser ||= THROUGH.test(label);
      signIn.likely ||= INVITATION.test(label);
    }
  }
  const { shown, likely, chooser } = signIn;
  return { signInLink: shown || chooser || (likely && signOut === 'none'), signOut, chooser };
}

export function isSignOut(link: Link): boolean {
  const { label, address, hooks } = link;
  if (signsOut(address)) return true;
  if (label.length > LONGEST_LINK) return false;
  // One button may serve for both ways, under one name.
  const isNamedSo = SIGN_OUT_HOOK.test(hooks) || (address.startsWith('#') && SIGN_OUT_HOOK.test(address));
  if (isNamedSo && !SIGN_IN.test(label) && !SIGN_IN_ADDRESS.test(address)) return true;
  // "How to log out" is an article, and "Log out alice" is not.
  return SIGN_OUT.test(label) && (SIGN_OUT_LABEL.test(label) || !link.isVisible());
}

/** Whether a link says "Log in" and no more, or leads to an address that does. */
export function isSignIn(link: Link): boolean {
  const { label, hooks } = link;
  if (SIGN_IN.test(label) && !label.replace(SIGN_IN, '').replace(SIGN_UP_WORD, '').replace(FILLER, '')) return true;
  // Inside a form, such a name belongs to its links for a lost password or a new account.
  const leadsThere = (SIGN_IN_HOOK.test(hooks) && link.isInMenu()) || isSignInAddress(link.address);
  const isForSomethingElse = [THROUGH, RECOVER, UNRELATED].some((words) => words.test(label));
  return link.hasHref && leadsThere && !isForSomethingElse && !altersPassword(link);
}

/** Whether its words or its address say that it changes, resets or recovers the password. */
export function altersPassword({ label, address, hasHref }: Link): boolean {
  if (PASSWORD.test(label) && [RECOVER, SAVE, RENEW].some((words) => words.test(label))) return true;
  const place = identifierWords(address.replace(/^\w+:\/\/[^/]+/, '').replace(RETURN_ADDRESS, '$1'));
  return ALTERING_ADDRESS.test(place) || (hasHref && /\b(?:forgot(?:ten)?|recover)\b/.test(place));
}

export function isSignInAddress(address: string): boolean {
  if (!SIGN_IN_ADDRESS.test(address) || !SIGN_IN_ADDRESS.test(address.replace(RETURN_ADDRESS, '$1'))) return false;
  // A page about logins has such an address too, but deeper in the site.
  return address.replace(/^\w+:\/\/|\/?(?:\?.*)?$/g, '').split('/').length <= 4;
}

/** Whether an address on another origin asks that origin to sign someone in. */
export function isSignInRequest({ pathname, search }: Pick<URL, 'pathname' | 'search'>): boolean {
  return SIGN_IN_QUERY.test(search) || SIGN_IN_PATH.test(pathname) || SIGN_IN_ADDRESS.test(pathname);
}
