import { isVisible } from '../../view/page/visible.ts';
import { best } from '../../walls/forms.ts';
import { isSignIn, isSignOut, type Link } from '../../walls/links.ts';
import * as words from '../../walls/words.ts';
import { BY_MAIL } from '../mail-words.ts';
import type { Purpose } from '../purpose.ts';
import { classesOf, labelOf, lineage, linkOf, namesOf } from './describe.ts';
import { type Form, isSignInPage } from './form.ts';
import type { Scan } from './scan.ts';
import { submitsForm } from './submit-button.ts';

export interface Control {
  element: Element;
  purpose: Purpose;
  words: string;
}

const PROVIDER_ADDRESS = /\b(?:oauth2?|oidc|saml2?|sso|openid|broker|idp|auth \w+$|authorize)\b/;
const BANNER = /cookie|consent|gdpr|\bcmp\b|onetrust|didomi|privacy/;
const LOCAL_ACCOUNT = /e-?mail|user ?name|\blocal|ldap|credentials/;
const MOST_CONTROLS = 60;

/** The links and buttons that may lead on from here, each with what it is for. */
export function findControls(candidates: Element[], scan: Scan, form: Form | undefined, username: string): Control[] {
  const banner = new Set(bannerButtons(candidates));
  const controls: Control[] = [];
  for (const element of candidates) {
    if (element === form?.submit || banner.has(element) || element.matches(':disabled')) continue;
    const link = linkOf(element);
    if (isSignOut(link)) continue;
    const names =
      `${namesOf(element)} ${words.identifierWords(link.address.replace(/^\w+:\/\/[^/]+|\?.*/g, ''))}`.trim();
    const purpose = purposeOf(element, link, names, username) ?? guessPurpose(element, link, names, scan);
    // A closed menu hides its link to the sign-in page, which works all the same.
    const usable = purpose && (isVisible(element) || (purpose === 'sign_in' && link.hasHref));
    if (usable && controls.length < MOST_CONTROLS) controls.push({ element, purpose, words: `${link.label} ${names}` });
  }
  const dismiss = best(banner, rateBannerButton, 0);
  return dismiss ? [...controls, { element: dismiss, purpose: 'cookies', words: labelOf(dismiss) }] : controls;
}

function purposeOf(element: Element, link: Link, names: string, username: string): Purpose | undefined {
  const { label } = link;
  if (/^(?:mailto|tel):/.test(link.address)) return undefined;
  if (words.OTHER_ACCOUNT.test(label)) return 'other_account';
  if (words.OTHER_WAY.test(label)) return 'other_way';
  if (words.SKIP.test(label) && !/skip (?:to|nav)|content|inhalt/.test(label)) return 'skip';
  if (BY_MAIL.test(label) && ![words.RECOVER, words.SIGN_UP, words.ASIDE].some((not) => not.test(label)))
    return 'use_mail';
  if (isSignIn(link)) return 'sign_in';
  if ([words.RECOVER, words.SIGN_UP, words.SAVE, words.PASSKEY].some((unwanted) => unwanted.test(label)))
    return undefined;
  if (namesAccount(element, username)) return 'own_account';
  if (words.AUTHENTICATOR.test(label) && !words.APPROVE_ELSEWHERE.test(label) && !/approve/.test(label))
    return 'use_code';
  if (words.CODE.test(label) && !/sms|text|mail|phone|call|send/.test(label) && !words.BACKUP_CODE.test(label))
    return 'use_code';
  if (words.PASSWORD.test(label) && !words.ASIDE.test(label) && !/without|passwordless|\?/.test(label))
    return 'use_password';
  if (words.THROUGH.test(label)) return LOCAL_ACCOUNT.test(label) ? 'use_password' : 'provider';
  if (
    words.SOCIAL.test(`${label} ${names}`) &&
    (words.SIGN_IN_NAME.test(names) || (element.matches('button') && isSignInPage()))
  )
    return 'provider';
  if (label.search(words.AGREE) === 0 && !words.REFUSE.test(label)) return 'agree';
  return PROVIDER_ADDRESS.test(names) && !submitsForm(element) && !leavesSite(element) ? 'provider' : undefined;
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
  if (!(element instanceof HTMLAnchorElement)) return false;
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

function bannerButtons(candidates: Element[]): Element[] {
  const isBanner = (box: Element): boolean => {
    if (box === document.body || box === document.documentElement || box.querySelector('[type=password]')) return false;
    const floats = box.matches('dialog,[role=dialog],[role=alertdialog]') || getComputedStyle(box).position === 'fixed';
    const text = box.textContent?.slice(0, 2000) ?? '';
    return /cookie|куки|クッキー|쿠키/i.test(text) && (floats || BANNER.test(`${namesOf(box)} ${classesOf(box)}`));
  };
  const known = new Map<Element, boolean>();
  const cached = (box: Element): boolean => known.get(box) ?? known.set(box, isBanner(box)).get(box) === true;
  return candidates.filter(
    (button) =>
      /^(?:#|javascript:|$)/.test(button.getAttribute('href') ?? '') &&
      isVisible(button) &&
      lineage(button).slice(1).some(cached) &&
      !words.SIGN_IN.test(labelOf(button)),
  );
}

/** Agrees to as little as the banner allows. */
function rateBannerButton(button: Element): number {
  const label = `${labelOf(button)} ${namesOf(button)}`;
  if (/setting|preference|manage|customi|more|einstellung|subscribe|abonn/.test(label)) return -1;
  return words.REFUSE.test(label) ? 2 : words.AGREE.test(label) ? 1 : 0;
}
