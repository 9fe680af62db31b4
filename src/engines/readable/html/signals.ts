import { MAINTENANCE, TEASER } from '../../walls/answers.ts';
import { type BotCheck, INTERSTITIAL_ID, readFacts, WIDGET_CLASSES } from '../../walls/facts.ts';
import { isAboutSignIn } from '../../walls/forms.ts';
import { type Link, LONGEST_LINK, mayBeWay } from '../../walls/links.ts';
import { plain } from '../../walls/words.ts';
import type { PageSignals } from '../document.ts';
import { confirmationOf } from './confirmation.ts';
import { closest, type Element, findAll, lineOf, textOf } from './element.ts';
import { isButton } from './fields.ts';
import { resolve } from './links.ts';
import { fieldOf, hasLoginForm, labelOf, shownFields } from './login-form.ts';
import { isShown, listed } from './metadata.ts';
import { FIELD, TABLE } from './tags.ts';
import type { Page } from './tree.ts';

/** A form's address is read again for each of its buttons. */
const LONGEST_ADDRESS = 500;
/** With less text than this outside its links, a page says nothing of its own. */
const EMPTY_PAGE = 80;
/** With its menus and footer, a page that shows only an opening has less text than this. */
const LONGEST_TEASER_PAGE = 30_000;
/** An interstitial has less text than this. */
const SPARSE_PAGE = 1500;

/** Only the interstitials of these services load these. Cloudflare's `/scripts/jsd/` is on ordinary pages too. */
const CHALLENGE_SCRIPT =
  /_cf_chl_opt|challenge-platform\/h\/\w\/orchestrate|captcha-delivery\.com|px-captcha|\/captcha\/captcha\.js|awswaf\.com\/.{0,200}\/(?:challenge|captcha)\.js|anubis_challenge|\/_sec\/cp_challenge|sucuri_cloudproxy_js/;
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
  const teaser = teaserIn(page);
  const confirmation = confirmationOf(page, facts.signOutLink);
  const rare = { ...(refresh && { refresh }), ...(teaser && { teaser }), ...(confirmation && { confirmation }) };
  const maintenance = listed(page, 'h1')
    .slice(0, 1)
    .some((heading) => MAINTENANCE.test(plain(lineOf(heading))));
  return { ...facts, ...rare, ...(maintenance && { maintenance }), textLength: page.root.text };
}

/** The notice is often pruned as clutter, which would leave the opening to pass for the whole. */
function teaserIn({ root }: Page): boolean {
  return root.prose > 0 && root.text < LONGEST_TEASER_PAGE && TEASER.test(plain(spacedText(root)));
}

function spacedText({ children }: Element): string {
  return children.map((child) => (typeof child === 'string' ? child : spacedText(child))).join(' ');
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

function refreshOf(page: Page, base: URL | undefined): string | undefined {
  // The refresh in a noscript leads to a page that asks for scripts.
  const isRefresh = (meta: Element): boolean =>
    meta.keyword('http-equiv') === 'refresh' && meta.parent?.name !== 'noscript';
  const [, delay, target] = REFRESH.exec(listed(page, 'meta').find(isRefresh)?.get('content') ?? '') ?? [];
  if (!target || Number(delay) > LONGEST_REFRESH_DELAY) return undefined;
  const url = resolve(target.trim(), base);
  return url?.protocol.startsWith('http') ? url.href : undefined;
}
