import type { Frame } from '../chromium/frame.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Tab } from '../chromium/tab.ts';
import { withClosedRoots } from '../view/closed-roots.ts';
import type { PageFacts } from '../walls/facts.ts';
import { holdsForOwners, inEachFrame, isFrameShown, signInScript } from './frames.ts';
import type { Glance } from './page/survey.ts';

const NOTHING: PageFacts = { loginForm: false, signInLink: false, signOutLink: false, challenge: false };

/**
 * Looks whether the current page asks to sign in. It takes one round trip, so it can follow every action.
 *
 * @param signInOrigins A frame of one of these may ask for a confirmation, as the site's own frames may.
 */
export async function inspectPage({ tab }: SiteBrowser, signInOrigins: readonly string[] = []): Promise<PageFacts> {
  if (tab.dialogs.open) return NOTHING;
  const { top = NOTHING, embedded } = await inEachFrame(tab, (frame) => glanceAt(frame, tab, signInOrigins));
  const inPage = (frame: Glance): PageFacts =>
    top.signOutLink ? { ...frame, confirmation: frame.besideSignOut } : frame;
  return combine(tab, top, embedded.map(inPage));
}

/** Whether a frame's question is the page's: it is the site's own, and nothing else stands beside it. */
export async function speaksForPage(frame: Frame, tab: Tab, signInOrigins: readonly string[]): Promise<boolean> {
  const { origin, site } = tab.mainFrame;
  const isOwn = frame.origin === origin || frame.site === site || signInOrigins.includes(frame.origin);
  return isOwn && holdsForOwners(frame, 'standsAlone');
}

/** The facts of a whole page, from those of its frames. A widget that has its own login says nothing of the site's. */
export function combine(tab: Tab, top: PageFacts, embedded: PageFacts[]): PageFacts {
  const signOutLink = [top, ...embedded].some((frame) => frame.signOutLink);
  const challenge = top.challenge || tab.headers['cf-mitigated'] === 'challenge';
  const loginForm = top.loginForm || asksForBasic(tab) || (!signOutLink && embedded.some((frame) => frame.loginForm));
  const confirmation = [top, ...embedded].find((frame) => frame.confirmation)?.confirmation;
  return { loginForm, signInLink: top.signInLink, signOutLink, challenge, confirmation };
}

export function asksForBasic(tab: Tab): boolean {
  return tab.status === 401 && /(?:^|[,\n]\s*)(?:basic|digest)\b/i.test(tab.headers['www-authenticate'] ?? '');
}

async function glanceAt(frame: Frame, tab: Tab, signInOrigins: readonly string[]): Promise<Glance> {
  const glance = await withClosedRoots(frame, signInScript, () => frame.call(signInScript, 'glance'));
  const signOutLink = glance.signOutLink && frame.site === tab.mainFrame.site;
  const loginForm = glance.loginForm && (await isFrameShown(frame));
  const isAsked = glance.besideSignOut && (await speaksForPage(frame, tab, signInOrigins));
  return { ...glance, signOutLink, loginForm, ...(!isAsked && { confirmation: undefined, besideSignOut: undefined }) };
}
