import { SIGN_IN_ADDRESS, SIGN_IN_LABEL, SIGN_OUT_ADDRESS, SIGN_OUT_LABEL } from '../../walls/words.ts';
import type { PageSignals } from '../document.ts';
import { type Element, findAll, lineOf, textOf } from './element.ts';
import { isButton } from './fields.ts';
import { resolve } from './links.ts';
import { hasLoginForm } from './login-form.ts';
import { isShown, listed } from './metadata.ts';
import { CELL, FIELD, TABLE } from './tags.ts';
import type { Page } from './tree.ts';
import { asksForScripts } from './visibility.ts';

const LONGEST_LABEL = 40;
/** With less text than this outside its links, a page says nothing of its own. */
const EMPTY_PAGE = 80;
/** An interstitial, a shell or a redirect has less text than this. */
const SPARSE_PAGE = 1500;
/** Any page may have this many links that only open a menu or skip ahead. */
const FEW_DEAD_LINKS = 4;

const CHALLENGE_WORDS =
  /just a moment|checking (?:your browser|if the site)|attention required|(?:verify|verifying|confirm|prove)(?: that)? you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot)|are you a (?:robot|human)|sure you.re not a (?:ro)?bot|unusual traffic|pardon our interruption|press (?:&|and) hold|ddos.guard|human verification|robot check|enable javascript and cookies to continue/i;
/** Only the interstitials of these services load these. Cloudflare's `/scripts/jsd/` is on ordinary pages too. */
const CHALLENGE_SCRIPT =
  /_cf_chl_opt|challenge-platform\/h\/\w\/orchestrate|captcha-delivery\.com|px-captcha|\/captcha\/captcha\.js|awswaf\.com\/.{0,200}\/(?:challenge|captcha)\.js|anubis_challenge|\/_sec\/cp_challenge|sucuri_cloudproxy_js/;
const LOADING =
  /^\W*(?:loading|please wait|redirecting|laden|wird geladen|chargement|cargando|carregando|caricamento|загрузка|読み込み中|加载中)(?: [\p{L} ]{1,30})?[\s.…]*$/iu;
const SCRIPT_REDIRECT = /location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\(|\.submit\(\)/;
const MOUNT_POINT = /^(?:root|app|__next|__nuxt|svelte|ember-app|(?:react|vue|app|main)[-_]?(?:app|root))$/i;
const FILLED_BY_SCRIPT = /\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get)|\baxios\b|\bajax\s*:/;
const TEMPLATE = /\{\{[^{}]{1,200}\}\}/g;
const REFRESH = /^\s*(\d+)(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i;
/** Seconds. A later refresh is a timer on a page that is meant to be read. */
const LONGEST_REFRESH_DELAY = 2;

/** Reads the signals from the whole page. Call it before masking and pruning. */
export function readSignals(page: Page, title: string, base: URL | undefined): PageSignals {
  const controls = [...listed(page, 'a'), ...listed(page, 'button'), ...listed(page, 'input').filter(isButton)];
  const labels = controls.map(labelOf);
  const leadsTo = (address: RegExp, label: RegExp, counts: (element: Element) => boolean): boolean =>
    controls.some(
      (control, at) => counts(control) && (label.test(labels[at] ?? '') || address.test(targetOf(control))),
    );
  const loginForm = hasLoginForm(page, title);
  const scripts = listed(page, 'script').filter((script) => !/json|template|html/.test(script.keyword('type')));
  const refresh = refreshOf(page, base);
  return {
    loginForm,
    signInLink: leadsTo(SIGN_IN_ADDRESS, SIGN_IN_LABEL, isShown),
    // The way out usually waits in a closed menu, so hidden ones count.
    signOutLink:
      leadsTo(SIGN_OUT_ADDRESS, SIGN_OUT_LABEL, () => true) ||
      listed(page, 'form').some((form) => SIGN_OUT_ADDRESS.test(targetOf(form))),
    challenge: !loginForm && isChallenge(page, title),
    scriptDrawn: scripts.length > 0 && isScriptDrawn(page, scripts),
    ...(refresh && { refresh }),
    textLength: page.root.text,
  };
}

function labelOf(control: Element): string {
  if (control.text > LONGEST_LABEL) return '';
  const text = control.text > 0 ? textOf(control).trim() : '';
  return text || control.get('aria-label') || control.get('title') || control.get('value') || control.spoken;
}

/** Without the address to come back to, which on a sign-in link may itself be a sign-out, and the other way round. */
function targetOf(element: Element): string {
  const target = element.href ?? element.get('action') ?? element.get('formaction') ?? '';
  return target.includes('?') ? target.replace(/[?&](?:next|return|redirect|continue)\w{0,9}=[^&]*/gi, '') : target;
}

function codeOf(script: Element): string {
  return script.get('src') ?? textOf(script);
}

function isChallenge(page: Page, title: string): boolean {
  const { root } = page;
  if (root.text > SPARSE_PAGE || root.holds & TABLE) return false;
  if (listed(page, 'script').some((script) => CHALLENGE_SCRIPT.test(codeOf(script))) && root.linkText < EMPTY_PAGE)
    return true;
  const asksForMore = listed(page, 'input').filter((input) => isShown(input) && !isButton(input)).length > 1;
  if (asksForMore || root.linkText > 2 * EMPTY_PAGE) return false;
  const hasCheck = page.listed.has('script') || page.listed.has('form') || page.listed.has('noscript');
  return hasCheck && CHALLENGE_WORDS.test(`${title} ${lineOf(root)}`);
}

/** A page that asks for scripts, with only empty cells and mostly dead links, is the toolbar of what they draw. */
function isToolbar(page: Page): boolean {
  if (!listed(page, 'noscript').some(asksForScripts)) return false;
  if (findAll(page.root, ({ traits, text }) => (traits & CELL) !== 0 && text > 0).length > 0) return false;
  const links = listed(page, 'a').filter((link) => isShown(link) && (link.href !== undefined || link.text > 0));
  const dead = links.filter(({ href }) => !href || href.startsWith('#')).length;
  return dead > Math.max(FEW_DEAD_LINKS, links.length / 2);
}

function isScriptDrawn(page: Page, scripts: Element[]): boolean {
  const { root } = page;
  if (page.templated) return true;
  const [main = root] = listed(page, 'main').filter(isShown);
  const ownText = main.text - main.linkText;
  if (ownText > SPARSE_PAGE) return false;
  if (ownText <= 0 && main.linkText === 0 && !(main.holds & FIELD)) return true;
  const isTemplate = (text: string): boolean => (text.match(TEMPLATE)?.length ?? 0) > (ownText < EMPTY_PAGE ? 0 : 1);
  const prose = findAll(root, (inner) => inner.ownText > 0 && !(inner.holds & TABLE) && inner.ownText === inner.text);
  if (isTemplate(prose.filter(isNotCode).map(textOf).join(' '))) return true;
  if (findAll(main, (inner) => isPlaceholder(inner, ownText)).length > 0) return true;
  if (ownText < EMPTY_PAGE && LOADING.test(lineOf(root))) return true;
  if (isToolbar(page)) return true;
  const runs = (pattern: RegExp): boolean => scripts.some((script) => pattern.test(textOf(script)));
  if (findAll(main, isEmptyBody).length > 0 && runs(FILLED_BY_SCRIPT)) return true;
  return (
    root.text < 2 * EMPTY_PAGE && !(root.holds & (FIELD | TABLE)) && (runs(SCRIPT_REDIRECT) || runs(FILLED_BY_SCRIPT))
  );
}

function isNotCode(element: Element): boolean {
  const isCode = ({ name }: Element): boolean => name === 'code' || name === 'pre' || name === 'textarea';
  return !isCode(element) && findAll(element, isCode).length === 0;
}

/** The empty element that an application is drawn into, or a "Loading…" where the content belongs. */
function isPlaceholder(element: Element, pageText: number): boolean {
  if (element.text === 0)
    return !(element.holds & FIELD) && (MOUNT_POINT.test(element.id) || element.name === 'app-root');
  if (element.text > LONGEST_LABEL || element.ownText === 0 || pageText > SPARSE_PAGE / 3) return false;
  const text = lineOf(element);
  // "Loading dock" is a value; a placeholder trails off.
  return LOADING.test(text) && (/[.…]$/.test(text) || !(text.includes(' ') || element.traits & CELL));
}

function isEmptyBody({ name, holds }: Element): boolean {
  return (name === 'tbody' || name === 'table') && !(holds & CELL);
}

function refreshOf(page: Page, base: URL | undefined): string | undefined {
  // The refresh in a noscript leads to a page that asks for scripts.
  const isRefresh = (meta: Element): boolean =>
    meta.keyword('http-equiv') === 'refresh' && meta.parent?.name !== 'noscript';
  const [, delay, target] = REFRESH.exec(listed(page, 'meta').find(isRefresh)?.get('content') ?? '') ?? [];
  if (!target || Number(delay) > LONGEST_REFRESH_DELAY) return undefined;
  const url = resolve(target.trim(), base);
  return url?.protocol.startsWith('http') ? url.href : undefined;
}
