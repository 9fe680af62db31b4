import { type BotCheck, INTERSTITIAL_ID, readFacts, WIDGET_CLASSES } from '../../walls/facts.ts';
import { isAboutSignIn } from '../../walls/forms.ts';
import { type Link, LONGEST_LINK, mayBeWay } from '../../walls/links.ts';
import { LOADING, plain } from '../../walls/words.ts';
import type { PageSignals } from '../document.ts';
import { closest, type Element, findAll, lineOf, textOf } from './element.ts';
import { isButton } from './fields.ts';
import { resolve } from './links.ts';
import { fieldOf, hasLoginForm, labelOf, shownFields } from './login-form.ts';
import { isShown, listed } from './metadata.ts';
import { CELL, FIELD, TABLE } from './tags.ts';
import type { Page } from './tree.ts';
import { asksForScripts } from './visibility.ts';

/** A form's address is read again for each of its buttons. */
const LONGEST_ADDRESS = 500;
/** With less text than this outside its links, a page says nothing of its own. */
const EMPTY_PAGE = 80;
/** An interstitial, a shell or a redirect has less text than this. */
const SPARSE_PAGE = 1500;
/** Any page may have this many links that only open a menu or skip ahead. */
const FEW_DEAD_LINKS = 4;

/** Only the interstitials of these services load these. Cloudflare's `/scripts/jsd/` is on ordinary pages too. */
const CHALLENGE_SCRIPT =
  /_cf_chl_opt|challenge-platform\/h\/\w\/orchestrate|captcha-delivery\.com|px-captcha|\/captcha\/captcha\.js|awswaf\.com\/.{0,200}\/(?:challenge|captcha)\.js|anubis_challenge|\/_sec\/cp_challenge|sucuri_cloudproxy_js/;
const ONLY_LOADING = new RegExp(`^\\W*(?:${LOADING.source})(?: [\\p{L} ]{1,30})?[\\s.]*$`, 'u');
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
  const isAbout = (): boolean =>
    isAboutSignIn(base?.pathname ?? '', [title, ...listed(page, 'h1').slice(0, 5).map(lineOf)]);
  const { facts } = readFacts({
    links: controls.filter(isWorthReading).map(linkOf),
    linkCount: controls.length,
    actions: listed(page, 'form').map((form) => form.get('action') ?? ''),
    isAboutSignIn: isAbout,
    asksToSignIn: (signedIn, sparse) => hasLoginForm(page, signedIn, sparse, isAbout),
    botCheck: () => describeBotCheck(page, title),
  });
  const refresh = refreshOf(page, base);
  return { ...facts, scriptDrawn: isScriptDrawn(page), ...(refresh && { refresh }), textLength: page.root.text };
}

function isWorthReading(control: Element): boolean {
  const label = control.text > LONGEST_LINK ? '' : labelOf(control);
  return mayBeWay(label, addressOf(control), control.className, control.id);
}

function addressOf(control: Element): string {
  const address =
    control.name === 'a' ? control.href : (control.get('formaction') ?? closest(control, 'form')?.get('action'));
  return address?.slice(0, LONGEST_ADDRESS) ?? '';
}

function linkOf(control: Element): Link {
  return {
    label: plain(labelOf(control)),
    address: addressOf(control),
    hooks: `${control.id} ${control.className}`,
    hasHref: control.href !== undefined,
    isVisible: () => isShown(control),
    isInMenu: () => ['header', 'nav', 'li'].some((name) => closest(control, name)) && !closest(control, 'form'),
  };
}

function describeBotCheck(page: Page, title: string): BotCheck | undefined {
  const { root } = page;
  if (root.text > SPARSE_PAGE || root.holds & TABLE) return undefined;
  const holds = (test: (element: Element) => boolean): boolean => findAll(root, test).length > 0;
  const isLoaded = listed(page, 'script').some((script) => CHALLENGE_SCRIPT.test(script.get('src') ?? textOf(script)));
  const isWidget = ({ name, className }: Element): boolean =>
    name === 'div' && className.split(' ').some((each) => WIDGET_CLASSES.includes(each));
  return {
    title,
    text: ['script', 'form', 'noscript'].some((name) => page.listed.has(name)) ? lineOf(root) || title : '',
    fields: shownFields(page).slice(0, 2).map(fieldOf),
    interstitial: (isLoaded && root.linkText < EMPTY_PAGE) || holds(({ id }) => INTERSTITIAL_ID.test(id)),
    widget: !(root.holds & FIELD) && holds(isWidget) ? 'open' : 'none',
  };
}

/** A page that asks for scripts, with only empty cells and mostly dead links, is the toolbar of what they draw. */
function isToolbar(page: Page): boolean {
  if (!listed(page, 'noscript').some(asksForScripts)) return false;
  if (findAll(page.root, ({ traits, text }) => (traits & CELL) !== 0 && text > 0).length > 0) return false;
  const links = listed(page, 'a').filter((link) => isShown(link) && (link.href !== undefined || link.text > 0));
  const dead = links.filter(({ href }) => !href || href.startsWith('#')).length;
  return dead > Math.max(FEW_DEAD_LINKS, links.length / 2);
}

function isScriptDrawn(page: Page): boolean {
  const { root } = page;
  const [main = root] = listed(page, 'main').filter(isShown);
  const ownText = main.text - main.linkText;
  if (ownText > SPARSE_PAGE && !page.templated) return false;
  const scripts = listed(page, 'script').filter((script) => !/json|template|html/.test(script.keyword('type')));
  if (scripts.length === 0) return false;
  if (page.templated) return true;
  if (ownText <= 0 && main.linkText === 0 && !(main.holds & FIELD)) return true;
  const isTemplate = (text: string): boolean => (text.match(TEMPLATE)?.length ?? 0) > (ownText < EMPTY_PAGE ? 0 : 1);
  const prose = findAll(root, (inner) => inner.ownText > 0 && !(inner.holds & TABLE) && inner.ownText === inner.text);
  if (isTemplate(prose.filter(isNotCode).map(textOf).join(' '))) return true;
  if (findAll(main, (inner) => isPlaceholder(inner, ownText)).length > 0) return true;
  if (ownText < EMPTY_PAGE && ONLY_LOADING.test(plain(lineOf(root)))) return true;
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
  if (element.text > LONGEST_LINK || element.ownText === 0 || pageText > SPARSE_PAGE / 3) return false;
  const text = plain(lineOf(element));
  // "Loading dock" is a value; a placeholder trails off.
  return ONLY_LOADING.test(text) && (text.endsWith('.') || !(text.includes(' ') || element.traits & CELL));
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
