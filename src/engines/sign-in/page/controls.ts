import { isVisible } from '../../view/page/visible.ts';
import { best } from '../../walls/forms.ts';
import { altersPassword, isSignIn, isSignInAddress, isSignOut, type Link, SIGN_IN_PATH } from '../../walls/links.ts';
import * as words from '../../walls/words.ts';
import { BY_MAIL } from '../mail-words.ts';
import type { Purpose } from '../purpose.ts';
import { AGAIN, APPROVED, BY_PUSH } from '../push-words.ts';
import { bannerButtons, rateBannerButton } from './banner.ts';
import { classesOf, labelOf, linkOf, namesOf } from './describe.ts';
import { type Form, isSignInPage } from './form.ts';
import { accessibleName, drawnText, rowOf } from './meaning.ts';
import { buttonFor, findOptions } from './options.ts';
import { isSparse, type Scan } from './scan.ts';
import { submitsForm } from './submit-button.ts';

export interface Control {
  element: Element;
  purpose: Purpose;
  words: string;
  /** It only chooses, and a button has to follow. */
  isOption?: boolean;
}

const PROVIDER_ADDRESS = /\b(?:oauth2?|oidc|saml2?|sso|openid|broker|idp|auth \w+$|authorize)\b/;
const LOCAL_ACCOUNT = /e-?mail|user ?name|\blocal|ldap|credentials/;
const STAY = words.anyOf(
  '(?:stay|remain|keep me) (?:sign|logg)ed[ -]in|angemeldet bleiben|rester connect|mantener.{0,12}sesión',
);
const ENTER_CODE = words.anyOf('(?:enter|use|get|type) (?:a |the |your )?code|code eingeben|saisir un code');
const ABOUT_PASSKEYS = /keys\b|\?|\b(?:learn|about|manage|lost|new)\b/;
/** The ways to prove who one is, which a chooser lists. */
const FACTORS: Purpose[] = ['use_password', 'use_code', 'use_mail', 'use_push', 'use_passkey'];
const METHODS: Purpose[] = [...FACTORS, 'own_account', 'provider'];
/** What a link must say in its own words if it leads off to some other site. */
const WAYS_IN: Purpose[] = ['sign_in', 'maybe_sign_in', ...METHODS];
const MOST_CONTROLS = 60;

/** The links and buttons that may lead on from here, each with what it is for. */
export function findControls(candidates: Element[], scan: Scan, form: Form | undefined, username: string): Control[] {
  const banner = new Set(bannerButtons(candidates));
  // Only on a step of a sign-in is a row a choice. Elsewhere it is content.
  const choices = isSparse(scan) ? candidates.filter(isVisible) : [];
  const named = new Map(choices.map((element) => [element, accessibleName(element)]));
  const controls = isSparse(scan) && !form ? factorsAmongOptions(scan) : [];
  // By itself, a chooser's button takes whichever method is chosen already.
  const submit = controls[0] ? buttonFor(controls[0].element, scan) : form?.submit;
  for (const element of candidates) {
    if (element === submit || banner.has(element) || element.matches(':disabled')) continue;
    const link = linkOf(element);
    if (isSignOut(link)) continue;
    const names =
      `${namesOf(element)} ${words.identifierWords(link.address.replace(/^\w+:\/\/[^/]+|\?.*/g, ''))}`.trim();
    const name = named.get(element) ?? accessibleName(element);
    const row = named.has(element) ? rowOf(element, named) : '';
    const drawn = named.has(element) ? drawnText(element) : '';
    // A name from `textContent` has the words of two blocks run together.
    const labels = [...new Set([name === link.label ? drawn : name, drawn, link.label].filter(Boolean))];
    const read = (label: string): Purpose | undefined => purposeOf(element, { ...link, label }, names, username);
    const ofName = labels.length > 0 ? labels.map(read).find(Boolean) : read('');
    const ofRow = row && (!ofName || ofName === 'agree') && !isUnwanted(name) ? read(row) : undefined;
    const purpose =
      METHODS.find((method) => method === ofRow) ??
      ofName ??
      guessPurpose(element, { ...link, label: name }, names, scan);
    if (!purpose || isAstray(element, link, [name, link.label], purpose)) continue;
    // A closed menu hides its link to the sign-in page, which works all the same.
    const usable = isVisible(element) || (purpose === 'sign_in' && link.hasHref);
    const said = [...labels, purpose === ofRow ? row : '', names].filter(Boolean).join(' ');
    if (usable && controls.length < MOST_CONTROLS) controls.push({ element, purpose, words: said });
  }
  const dismiss = best(banner, rateBannerButton, 0);
  return dismiss ? [...controls, { element: dismiss, purpose: 'cookies', words: labelOf(dismiss) }] : controls;
}

function factorsAmongOptions(scan: Scan): Control[] {
  return findOptions(scan).flatMap(({ element, label }) => {
    const link = { ...linkOf(element), label, address: '' };
    const purpose = purposeOf(element, link, '', '');
    const isFactor = purpose && FACTORS.includes(purpose) && !altersPassword(link);
    return isFactor ? [{ element, purpose, words: label, isOption: true }] : [];
  });
}

function purposeOf(element: Element, link: Link, names: string, username: string): Purpose | undefined {
  const { label } = link;
  if (/^(?:mailto|tel):/.test(link.address)) return undefined;
  if (words.OTHER_ACCOUNT.test(label)) return 'other_account';
  if (words.OTHER_WAY.test(label)) return 'other_way';
  if (words.SKIP.test(label) && !/skip (?:to|nav)|content|inhalt/.test(label)) return 'skip';
  if (label.search(STAY) === 0 && !label.endsWith('?')) return 'stay';
  if (APPROVED.test(label)) return 'approved';
  if (BY_MAIL.test(label) && ![words.RECOVER, words.SIGN_UP, words.ASIDE].some((not) => not.test(label)))
    return 'use_mail';
  if (offersPasskey(label)) return 'use_passkey';
  if (isSignIn(link)) return 'sign_in';
  if (isUnwanted(label)) return undefined;
  if (namesAccount(element, username)) return 'own_account';
  if (BY_PUSH.test(label)) return AGAIN.test(label) ? undefined : 'use_push';
  if (words.AUTHENTICATOR.test(label) && !words.APPROVE_ELSEWHERE.test(label) && !/approve/.test(label))
    return 'use_code';
  if (
    (words.CODE.test(label) || ENTER_CODE.test(label)) &&
    !/sms|text|mail|phone|call|send/.test(label) &&
    !words.BACKUP_CODE.test(label)
  )
    return 'use_code';
  if (words.PASSWORD.test(label) && !words.ASIDE.test(label) && !/without|passwordless|\?/.test(label))
    return 'use_password';
  if (words.THROUGH.test(label)) return LOCAL_ACCOUNT.test(label) ? 'use_password' : 'provider';
  if (
    words.SOCIAL.test(`${label} ${names}`) &&
    (words.SIGN_IN_NAME.test(names) || (element.matches('button') && isSignInPage()))
  )
    return 'provider';
  if (label.search(words.AGREE) === 0 && !words.REFUSE.test(label))
    return /\bskip\b/.test(`${names} ${classesOf(element)}`) ? 'skip' : 'agree';
  return PROVIDER_ADDRESS.test(names) && !submitsForm(element) && !leavesSite(element) ? 'provider' : undefined;
}

/** In the plural, or with a question, it is about passkeys and no way to use one. */
function offersPasskey(label: string): boolean {
  const others = [words.RECOVER, words.SIGN_UP, words.SAVE, words.PASSWORD, words.ASIDE, ABOUT_PASSKEYS];
  return words.PASSKEY.test(label) && !others.some((other) => other.test(label));
}

function isUnwanted(label: string): boolean {
  return [words.RECOVER, words.SIGN_UP, words.SAVE, words.PASSKEY].some((unwanted) => unwanted.test(label));
}

/** Whether a control that seemed to have a purpose would change the password, or is about something else. */
function isAstray(element: Element, link: Link, labels: string[], purpose: Purpose): boolean {
  // "Not now" on a page about the password has that page's address.
  if (purpose !== 'skip' && labels.some((label) => altersPassword({ ...link, label }))) return true;
  if (!WAYS_IN.includes(purpose)) return false;
  const says = (...patterns: RegExp[]): boolean => labels.some((label) => patterns.some((each) => each.test(label)));
  // "Sign in to Support" is a way in, and "Sign-in help" is not.
  if (says(words.UNRELATED) && purpose !== 'own_account') return !says(/^(?:sign|log)[ -]?(?:in|on) (?:to|with) /);
  if (!leavesSite(element) || says(words.SIGN_IN, words.THROUGH, /account$/)) return false;
  const { pathname } = element as HTMLAnchorElement;
  const isNamedSo = /(?:log|sign) ?in(?: link| btn| button)?$/.test(`${classesOf(element)} ${namesOf(element)}`.trim());
  const isAddressedSo = isSignInAddress(link.address) || SIGN_IN_PATH.test(pathname);
  return !isNamedSo && !isAddressedSo;
}

/** For labels in a language that is not listed, and for icons. */
function guessPurpose(element: Element, { label, hooks }: Link, names: string, scan: Scan): Purpose | undefined {
  if ([words.RECOVER, words.SIGN_UP, words.SAVE, words.REFUSE].some((unwanted) => unwanted.test(label)))
    return undefined;
  if (submitsForm(element)) {
    const asksSomething = scan.fields.some((field) => field.form === element.form);
    const answer = `${namesOf(element)} ${element.value}`;
    if (/\b(?:skip|later)\b/.test(answer)) return 'skip';
    if (/\b(?:allow|accept|approve|authori[sz]e|granted true|yes)\b/.test(answer)) return 'agree';
    if (PROVIDER_ADDRESS.test(names) && !asksSomething) return 'provider';
    if (asksSomething) return undefined;
    const signsIn = words.SIGN_IN_NAME.test(namesOf(element)) || words.SIGN_IN.test(label);
    if (/\bprimary\b/.test(classesOf(element)) && !signsIn) return 'agree';
  }
  const named = /log ?(?:in|on)\b|sign ?(?:in|on)\b|\bauth\b|\b(?:my )?account$/.test(
    `${words.identifierWords(hooks)} ${names}`,
  );
  const said = (words.SIGN_IN.test(label) && label.length < 60) || /^(?:my |your )?account$/.test(label);
  return named || said || opensHiddenForm(element, scan) ? 'maybe_sign_in' : undefined;
}

/** A link to another site that is not a request to sign in there, such as one to a product's home page. */
function leavesSite(element: Element): boolean {
  if (!(element instanceof HTMLAnchorElement) || !element.protocol.startsWith('http')) return false;
  return element.origin !== origin && !/client_id|SAMLRequest|redirect|return/.test(element.search);
}

function namesAccount(element: Element, username: string): boolean {
  if (!username) return false;
  const parts = [element, ...[...element.querySelectorAll('*')].slice(0, 20)];
  return parts.some((part) => words.plain(part.textContent).split(' ').includes(username));
}

function opensHiddenForm(element: Element, scan: Scan): boolean {
  if (element.ariaHasPopup === 'dialog') return true;
  if (!scan.hasHiddenPassword || submitsForm(element)) return false;
  const targets = ['aria-controls', 'popovertarget', 'commandfor', 'data-target', 'data-bs-target', 'href'];
  const ids = targets.map((name) => element.getAttribute(name)?.replace('#', '') ?? '');
  if (ids.some((id) => document.getElementById(id)?.querySelector('[type=password]'))) return true;
  return element.matches('button,summary') && scan.clickables.length <= 10;
}
