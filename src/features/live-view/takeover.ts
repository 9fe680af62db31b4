import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Access } from '../../core/core.ts';
import type { SitePage } from '../../engines/session/site-page.ts';
import { codeForm } from '../../engines/sign-in/code.ts';
import type { NotSignedIn } from '../../engines/sign-in/task.ts';
import { linkTo } from '../requests/link.ts';
import { takeCode } from '../requests/pass-code.ts';
import { openRequest, readRequest, signInNeed, updateOpenRequest } from '../requests/records.ts';
import type { RequestRow } from '../requests/tables.ts';
import { leaseByHand, saveSession } from './by-hand.ts';
import { enterCode, lookInto } from './enter-code.ts';
import { LIVE_LIMITS } from './limits.ts';
import { LiveView } from './live-view.ts';

const REFUSED = 'The site did not accept that code. Check it, and enter it again.';
const BY_HAND = 'The code alone did not finish the sign-in. Go on in the live view.';

/** Whether a person could go on from where a sign-in stopped. */
export function needsTakeover({ outcome }: NotSignedIn): boolean {
  return outcome === 'captcha' || outcome === 'code_needed' || outcome === 'passkey';
}

/**
 * Asks the site's owner to finish a sign-in, and holds its page for them. The caller has the account's lock.
 *
 * @param page Is left with a blank browser. If there is no room to hold its own, the request stands without it.
 * @returns The request's link.
 */
export async function askForTakeover(
  access: Access,
  page: SitePage,
  wanted: URL,
  cause: NotSignedIn['outcome'],
): Promise<string> {
  const { site, caller } = page.lease;
  const view = await hold(access, page, wanted).catch((error: unknown) => {
    access.log.warn({ err: error, site: site.id }, 'page not held');
  });
  const sight = view && cause === 'code_needed' ? await lookInto(view) : undefined;
  const kind = sight && codeForm(sight) ? 'code' : 'takeover';
  const request = await openRequest(access.db, caller, signInNeed(site, kind, cause));
  // One that was open already now stands for this page.
  await updateOpenRequest(access.db, request.id, { kind, cause, siteEpoch: site.epoch });
  if (view) {
    attend(access, view, request).catch((error: unknown) => {
      if (!view.closed) access.log.warn({ err: error, site: site.id }, 'takeover failed');
    });
  }
  return linkTo(access, request.id);
}

async function hold(access: Access, from: SitePage, wanted: URL): Promise<LiveView> {
  const page = await from.handOver();
  const { site } = page.lease;
  try {
    const lease = await leaseByHand(access, site.creatorId, site, 'site.hold');
    // Under the terms that the sign-in had, so that a change made since then ends the view.
    const view = new LiveView(access, page, { ...lease, site }, wanted);
    await access.live.add(access, view);
    return view;
  } catch (error) {
    await page.browser.close();
    throw error;
  }
}

/** Types the codes that come for the request, and lets the page go if the request is declined. */
async function attend(access: Access, view: LiveView, { id }: RequestRow): Promise<void> {
  const look = async (): Promise<Secret | 'over' | undefined> => {
    const status = view.closed ? undefined : (await readRequest(access.db, id))?.status;
    if (status === 'declined') await access.live.end(view);
    return status === 'open' ? takeCode(access, id) : 'over';
  };
  for (let tries = 1; ; tries++) {
    const code = await access.signals.until(id, look, { timeoutMs: LIVE_LIMITS.longestMs });
    if (code === undefined || code === 'over') return;
    const setback = await tryCode(access, view, code);
    const again = setback === REFUSED && tries < LIVE_LIMITS.codes;
    if (setback) await updateOpenRequest(access.db, id, again ? { setback } : { setback: BY_HAND, kind: 'takeover' });
    access.signals.notify(id);
  }
}

/** @returns Why the site is not signed in, unless it is. */
async function tryCode(access: Access, view: LiveView, code: Secret): Promise<string | undefined> {
  try {
    const outcome = await view.work(() => enterCode(view, code));
    if (outcome !== 'signed_in') return outcome === 'refused' ? REFUSED : BY_HAND;
    const members = access.db.selectFrom('members').selectAll();
    await saveSession(access, await members.where('id', '=', view.memberId).executeTakeFirstOrThrow(), view);
    return undefined;
  } catch (error) {
    if (!(error instanceof KeyporterError)) access.log.warn({ err: error, site: view.site.id }, 'code not entered');
    return BY_HAND;
  }
}
