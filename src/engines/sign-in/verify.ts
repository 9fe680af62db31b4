import { LOCKOUT, OUTAGE } from '../walls/answers.ts';
import { SIGN_IN_ADDRESS } from '../walls/links.ts';
import { BUSY, plain } from '../walls/words.ts';
import { codeForm } from './code.ts';
import { asksForPerson } from './person.ts';
import { newLines, type Sight } from './sight.ts';
import type { Visit } from './visit.ts';

const FEW_LINES = 4;

export interface Verification {
  signedIn: boolean;
  /** What the site showed when asked for the wanted page. */
  page?: Sight;
}

/**
 * Finds out whether the site now treats this browser as signed in. If it does, the tab is left on the wanted page.
 *
 * `signedOut` is that page as it was before, and `landing` is where the sign-in has led.
 */
export async function verify(visit: Visit, signedOut: Sight, landing: Sight): Promise<Verification> {
  const { passkey } = visit;
  if (passkey) passkey.isVerifying = true;
  try {
    return await compare(visit, signedOut, landing);
  } finally {
    if (passkey) passkey.isVerifying = false;
  }
}

async function compare(visit: Visit, signedOut: Sight, landing: Sight): Promise<Verification> {
  const wanted = wantedPage(visit, landing);
  const drawn =
    samePage(landing.url, wanted) && isProof(visit, signedOut, landing) ? landing : await openDrawn(visit, wanted);
  const page = drawn && (await outwaitForm(visit, signedOut, drawn));
  if (!page || isWall(visit, page, wanted)) return { signedIn: false, page };
  // Nothing has been sent, and nothing was in the way: this may be what every stranger gets.
  if (!visit.formUrl && !wasInTheWay(signedOut, page) && !signedOut.signInLink) return { signedIn: false, page };
  const proof = page.status < 500 && page.status !== 401 && showsSignedIn(signedOut, page, wanted);
  // A page that is missing, forbidden or the same for everyone leaves it to another to tell.
  const signedIn =
    proof ??
    (hasNewSignOut(signedOut, landing) || (visit.submitted && (await signInPageLetsPass(visit, signedOut, wanted))));
  return { signedIn, page };
}

/** Compares the wanted page with what it was. Gives nothing if that tells neither way. */
function showsSignedIn(signedOut: Sight, page: Sight, wanted: URL): boolean | undefined {
  const gotThrough = wasInTheWay(signedOut, page);
  if (hasNewSignOut(signedOut, page)) return true;
  if (page.signInLink) return gotThrough && samePage(page.url, wanted) && !page.sparse && page.status < 400;
  const saysNo = OUTAGE.test(page.text) || LOCKOUT.test(page.text);
  const isNotice = page.sparse && !page.signOutLink && page.lines.length <= FEW_LINES && saysNo;
  return page.status < 400 && page.text !== '' && !isNotice && (gotThrough || signedOut.signInLink) ? true : undefined;
}

function wasInTheWay(signedOut: Sight, page: Sight): boolean {
  return signedOut.loginForm || !!codeForm(signedOut) || signedOut.status >= 400 || !samePage(signedOut.url, page.url);
}

/** A page that shows nothing which it did not show around its form may be about to draw that form again. */
function outwaitForm(visit: Visit, signedOut: Sight, page: Sight): Promise<Sight> | Sight {
  const tells = (now: Sight): boolean =>
    now.loginForm ||
    hasNewSignOut(signedOut, now) ||
    newLines(signedOut, now).some(({ text }) => !BUSY.test(plain(text)));
  return signedOut.loginForm && samePage(signedOut.url, page.url) ? visit.lookUntil(page, tells) : page;
}

/** Whether two addresses name one page. A site may add to the query, or pick a view in the fragment. */
export function samePage(actual: URL, wanted: URL): boolean {
  const path = (url: URL): string => url.origin + url.pathname.replace(/\/$/, '');
  const hasQuery = [...wanted.searchParams].every(([name, value]) => actual.searchParams.getAll(name).includes(value));
  return path(actual) === path(wanted) && hasQuery && (!wanted.hash || wanted.hash === actual.hash);
}

/** Whether a page is blank, or says no more than that it is loading. */
export function isUnderWay({ lines, text, form, signOut }: Sight): boolean {
  return !form && signOut !== 'shown' && lines.length <= FEW_LINES && (text === '' || BUSY.test(text));
}

/** A site may be known by its sign-in page, which some sites show to the signed-in too. */
function wantedPage({ task, inPopup }: Visit, landing: Sight): URL {
  const { pathname, search, hash } = task.url;
  const isSignInPage = SIGN_IN_ADDRESS.test(pathname + search + hash);
  return isSignInPage && !inPopup && task.inside(landing.url) && !landing.loginForm ? landing.url : task.url;
}

/** An answer to the form itself proves little: a page that has only hidden its form looks the same. */
function isProof(visit: Visit, signedOut: Sight, landing: Sight): boolean {
  if (visit.inPopup || landing.loginForm) return false;
  const loadedAnew = landing.method === 'GET' && visit.exchanges.some(({ kind }) => kind === 'page');
  return loadedAnew || hasNewSignOut(signedOut, landing);
}

/** Some pages show everyone a way out, if only greyed out behind the form. */
function hasNewSignOut(signedOut: Sight, page: Sight): boolean {
  return (
    (page.signOut === 'shown' && signedOut.signOut !== 'shown') || (page.signOutLink && signedOut.signOut === 'none')
  );
}

async function openDrawn(visit: Visit, url: URL): Promise<Sight | undefined> {
  const page = await visit.open(url);
  return page && visit.lookUntil(page, (now) => !isUnderWay(now));
}

function isWall(visit: Visit, page: Sight, wanted: URL): boolean {
  if (visit.browser.tab.failure || !visit.task.inside(page.url) || page.loginForm || page.challenge) return true;
  if (samePage(page.url, wanted)) return !page.signOutLink && !!codeForm(page);
  // Half way in, a site offers to sign out, and wants a second factor or a new password before it shows anything.
  return page.hasPassword || !!codeForm(page) || !!asksForPerson(visit, page);
}

async function signInPageLetsPass(visit: Visit, signedOut: Sight, wanted: URL): Promise<boolean> {
  const { formUrl, task } = visit;
  const page = await openDrawn(visit, formUrl && task.inside(formUrl) ? formUrl : task.siteUrl);
  if (!page || isWall(visit, page, wanted) || page.signInLink || page.status >= 400) return false;
  const sentOn = formUrl !== undefined && task.inside(formUrl) && !samePage(page.url, formUrl);
  return (hasNewSignOut(signedOut, page) || sentOn) && (await openDrawn(visit, wanted)) !== undefined;
}
