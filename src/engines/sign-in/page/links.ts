import { isVisible } from '../../view/page/visible.ts';
import type { SignOut } from '../view.ts';
import { SIGN_IN, SIGN_IN_ADDRESS, SIGN_OUT, SIGN_OUT_ADDRESS, SIGN_UP, THROUGH } from '../words.ts';
import { hooksOf, labelOf } from './describe.ts';

const LONGEST_LINK = 40;
const SIGN_OUT_HOOK = /(?:^|[\s_-])(?:log|sign)[_-]?out(?:[_-]?(?:link|btn|button))?(?:$|\s)/i;
const SIGN_IN_HOOK = /(?:^|[\s_-])(?:log|sign)[_-]?in(?:[_-]?link)?(?:$|\s)/i;
/** What may stand beside "Log in" without changing its meaning. */
const FILLER =
  /\b(?:or|here|now|please|to|your|my|account|member|customer|user|staff|admin|continue|oder|ou|o)\b|[^\p{L}]/gu;

/** Where a link, or a button's form, leads. */
export function addressOf(control: Element): string {
  const { form } = control as HTMLButtonElement;
  return control.getAttribute('href') ?? control.getAttribute('formaction') ?? form?.getAttribute('action') ?? '';
}

export interface Links {
  signInLink: boolean;
  signOut: SignOut;
  /** There is a "Sign in with …". */
  chooser: boolean;
}

/** The ways in and out that a page offers. Either may be in a closed menu. */
export function findLinks(clickables: Element[]): Links {
  const signIn: Element[] = [];
  const signOut: Element[] = [];
  let chooser = false;
  for (const control of clickables) {
    const label = labelOf(control);
    if (label.length > LONGEST_LINK) continue;
    if (isSignOut(control, label)) signOut.push(control);
    else if (isSignIn(control, label)) signIn.push(control);
    else if (THROUGH.test(label) && SIGN_IN.test(label) && isVisible(control)) chooser = true;
  }
  const signInLink =
    chooser || signIn.some(isVisible) || (signIn.length > 0 && signOut.length === 0 && signIn.some(addressOf));
  return { signInLink, signOut: signOut.some(isVisible) ? 'shown' : signOut.length > 0 ? 'hidden' : 'none', chooser };
}

export function isSignOut(control: Element, label: string): boolean {
  if (SIGN_OUT_ADDRESS.test(withoutReturnAddress(addressOf(control)))) return true;
  // One button may serve for both ways, under one name.
  if (SIGN_OUT_HOOK.test(hooksOf(control)) && !SIGN_IN.test(label) && !SIGN_IN_ADDRESS.test(addressOf(control)))
    return true;
  // "How to log out" is an article, and "Log out alice" is not.
  return label.search(SIGN_OUT) === 0 || (SIGN_OUT.test(label) && !isVisible(control));
}

/** Whether a control says "Log in" and no more, or leads to an address that does. */
export function isSignIn(control: Element, label: string): boolean {
  if (
    SIGN_IN.test(label) &&
    !label
      .replace(SIGN_IN, '')
      .replace(new RegExp(`${SIGN_UP.source}\\S*`), '')
      .replace(FILLER, '')
  ) {
    return true;
  }
  if (!control.hasAttribute('href') || THROUGH.test(label)) return false;
  // Inside a form, such a name belongs to its links for a lost password or a new account.
  if (SIGN_IN_HOOK.test(hooksOf(control)) && control.closest('header,nav,li') && !control.closest('form')) return true;
  const address = withoutReturnAddress(addressOf(control));
  // A page about logins has such an address too, but deeper in the site.
  return SIGN_IN_ADDRESS.test(address) && address.replace(/^\w+:\/\/|\?.*/g, '').split('/').length <= 4;
}

function withoutReturnAddress(address: string): string {
  return address.replace(/[?&](?:next|re(?:turn|dir)\w*|continue|from|back\w*|url|q)=[^&]*/gi, '&');
}
