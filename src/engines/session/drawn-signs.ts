import { EMPTY_SESSION, type PageSigns } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { pageScript } from '../chromium/frame.ts';
import { unlessGone } from '../sign-in/frames.ts';
import source from '../sign-in/page/text.ts?script';
import { type PageParts, SitePage } from './site-page.ts';

const textScript = pageScript<typeof import('../sign-in/page/text.ts')>(source);

/**
 * What the page in the browser says about the session. Its text is measured only where its links leave that open.
 *
 * @param asked The URL that was asked for, if the page was not reached by an action.
 */
export async function drawnSigns(page: SitePage, asked?: URL): Promise<PageSigns> {
  const { signedIn, session } = page.lease;
  const signs = await page.signs(asked);
  const offersWayOut = signs.signOutLink && !session.current?.probe?.signedOut?.signOutLink;
  return offersWayOut || !signedIn ? signs : withText(page, signs);
}

/** The same with its text measured in any case, for a comparison with another visit. */
export async function measuredSigns(page: SitePage, asked: URL): Promise<PageSigns> {
  return withText(page, await page.signs(asked));
}

/** However much text stands around a form in the browser, the page counts as a wall. */
async function withText({ browser: { tab } }: SitePage, signs: PageSigns): Promise<PageSigns> {
  if (signs.loginForm || signs.blocked || tab.dialogs.open) return signs;
  return { ...signs, ...(await unlessGone(tab.mainFrame.call(textScript, 'measureText'))) };
}

/**
 * The page as the browser draws it for someone with no session.
 *
 * @param returns They have been there before, as the session has.
 */
export function drawnForStranger(parts: PageParts, lease: Lease, url: URL, returns = false): Promise<PageSigns> {
  return SitePage.during(SitePage.apart(parts, { ...lease, login: null }, 'gateway', EMPTY_SESSION), async (page) => {
    await page.goto(url);
    if (returns) await page.browser.tab.blank().then(() => page.goto(url));
    return measuredSigns(page, url);
  });
}

export async function headlineLinks({ browser }: SitePage): Promise<string[]> {
  return (await unlessGone(browser.tab.mainFrame.call(textScript, 'headlineLinks'))) ?? [];
}
