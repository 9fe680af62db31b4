import { codeForm } from './code.ts';
import type { Sight } from './sight.ts';
import type { Visit } from './visit.ts';
import { BUSY, SIGN_IN_ADDRESS } from './words.ts';

const FEW_LINES = 4;

/**
 * Whether the site now treats this browser as signed in. If it does, the tab is left on the page that was wanted.
 *
 * `signedOut` is that page as it was before, and `landing` is where the sign-in has led.
 */
export async function verify(visit: Visit, signedOut: Sight, landing: Sight): Promise<boolean> {
  const wanted = wantedPage(visit, landing);
  const page = showsFresh(visit, landing, wanted) ? landing : await openDrawn(visit, wanted);
  if (!page || isWall(visit, page)) return false;
  const arrived = samePage(page.url, wanted);
  // The site wants a new password before it shows anything else.
  if (!arrived && page.hasPassword) return false;
  if (page.signOutLink) return true;
  const gotThrough = signedOut.loginForm || signedOut.status >= 400 || !samePage(signedOut.url, page.url);
  if (page.signInLink) return gotThrough && arrived && !page.sparse && page.status < 400;
  if (page.status < 400 && page.text && (gotThrough || signedOut.signInLink)) return true;
  // This page is missing, forbidden or the same for everyone, so another has to tell.
  if (page.status >= 500 || page.status === 401) return false;
  return landing.signOutLink || (visit.submitted && (await signInPageLetsPass(visit, wanted)));
}

/** Whether two addresses name one page. A site may add to the query, or pick a view in the fragment. */
export function samePage(actual: URL, wanted: URL): boolean {
  const path = (url: URL): string => url.origin + url.pathname.replace(/\/$/, '');
  const hasQuery = [...wanted.searchParams].every(([name, value]) => actual.searchParams.getAll(name).includes(value));
  return path(actual) === path(wanted) && hasQuery && (!wanted.hash || wanted.hash === actual.hash);
}

/** Whether a page is blank, or says no more than that it is loading. */
export function isUnderWay({ lines, text, form, signOutLink }: Sight): boolean {
  return !form && !signOutLink && lines.length <= FEW_LINES && (text === '' || BUSY.test(text));
}

/** A site may be known by its sign-in page, which some sites show to the signed-in too. */
function wantedPage({ task, inPopup }: Visit, landing: Sight): URL {
  const { pathname, search, hash } = task.url;
  const isSignInPage = SIGN_IN_ADDRESS.test(pathname + search + hash);
  return isSignInPage && !inPopup && task.inside(landing.url) && !landing.loginForm ? landing.url : task.url;
}

/** An answer to the form itself proves little: a page that has only hidden its form looks the same. */
function showsFresh(visit: Visit, landing: Sight, wanted: URL): boolean {
  if (visit.inPopup || landing.loginForm || !samePage(landing.url, wanted)) return false;
  return landing.signOutLink || (landing.method === 'GET' && visit.exchanges.some(({ kind }) => kind === 'page'));
}

async function openDrawn(visit: Visit, url: URL): Promise<Sight | undefined> {
  const page = await visit.open(url);
  return page && visit.lookUntil(page, (now) => !isUnderWay(now));
}

function isWall({ task }: Visit, page: Sight): boolean {
  return !task.inside(page.url) || page.loginForm || page.challenge || (!page.signOutLink && !!codeForm(page));
}

async function signInPageLetsPass(visit: Visit, wanted: URL): Promise<boolean> {
  const { formUrl, task } = visit;
  const page = await openDrawn(visit, formUrl && task.inside(formUrl) ? formUrl : task.siteUrl);
  if (!page || isWall(visit, page) || page.signInLink || page.status >= 400) return false;
  const sentOn = formUrl !== undefined && task.inside(formUrl) && !samePage(page.url, formUrl);
  return (page.signOutLink || sentOn) && (await openDrawn(visit, wanted)) !== undefined;
}
