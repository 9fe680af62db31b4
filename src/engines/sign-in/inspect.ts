import type { Frame } from '../chromium/frame.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Tab } from '../chromium/tab.ts';
import { withClosedRoots } from '../view/closed-roots.ts';
import type { PageFacts } from '../walls/facts.ts';
import { inEachFrame, isFrameShown, signInScript } from './frames.ts';

const NOTHING: PageFacts = { loginForm: false, signInLink: false, signOutLink: false, challenge: false };

/** Looks whether the current page asks to sign in. It takes one round trip, so it can follow every action. */
export async function inspectPage({ tab }: SiteBrowser): Promise<PageFacts> {
  if (tab.dialogs.open) return NOTHING;
  const { top = NOTHING, embedded } = await inEachFrame(tab, (frame) => glanceAt(frame, tab));
  return combine(tab, top, embedded);
}

/** The facts of a whole page, from those of its frames. A widget that has its own login says nothing of the site's. */
export function combine(tab: Tab, top: PageFacts, embedded: PageFacts[]): PageFacts {
  const signOutLink = [top, ...embedded].some((frame) => frame.signOutLink);
  const challenge = top.challenge || tab.headers['cf-mitigated'] === 'challenge';
  const loginForm = top.loginForm || asksForBasic(tab) || (!signOutLink && embedded.some((frame) => frame.loginForm));
  return { loginForm, signInLink: top.signInLink, signOutLink, challenge, confirmation: top.confirmation };
}

export function asksForBasic(tab: Tab): boolean {
  return tab.status === 401 && /(?:^|[,\n]\s*)(?:basic|digest)\b/i.test(tab.headers['www-authenticate'] ?? '');
}

async function glanceAt(frame: Frame, tab: Tab): Promise<PageFacts> {
  const glance = await withClosedRoots(frame, signInScript, () => frame.call(signInScript, 'glance'));
  const signOutLink = glance.signOutLink && frame.site === tab.mainFrame.site;
  return { ...glance, signOutLink, loginForm: glance.loginForm && (await isFrameShown(frame)) };
}
