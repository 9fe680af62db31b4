import type { PageSigns, StoredCookie } from '../../contract/session.ts';
import type { Engines } from '../engines.ts';
import { drawnSigns } from '../session/drawn-signs.ts';
import { type Doubt, settleDoubt } from '../session/probe.ts';
import { ensureNoObstacle } from '../session/problems.ts';
import { renewSession } from '../session/renew.ts';
import type { SitePage } from '../session/site-page.ts';
import { trafficOf } from '../session/traffic.ts';
import { isVouchedFor, noteWorking } from '../session/vouch.ts';
import { isNotice } from '../walls/compare.ts';
import { suspicionOf } from '../walls/judge.ts';
import { confirmIfAsked } from './confirming.ts';

/** A page in the browser, with what was taken from it. */
export interface Seen<T> {
  signs: PageSigns;
  value: T;
}

/** Takes something from the page, such as a snapshot, and captures what the page has changed. */
export type Take<T> = () => Promise<T>;

/**
 * Opens a URL in the page, signed in. Taking and judging run side by side, since the page is nearly always the one
 * wanted; what was taken from a wall is thrown away.
 *
 * @param goto Stands in for the page's own.
 */
export async function arrive<T>(
  engines: Engines,
  page: SitePage,
  url: URL,
  take: Take<T>,
  goto = () => page.goto(url),
): Promise<Seen<T>> {
  const seen = await signedInAt(engines, page, url, take, goto);
  return (await confirmIfAsked(engines, page, seen.signs, url)) ? look(page, url, take) : seen;
}

async function signedInAt<T>(
  engines: Engines,
  page: SitePage,
  url: URL,
  take: Take<T>,
  goto: () => Promise<void>,
): Promise<Seen<T>> {
  const { session } = page.lease;
  if (session.current) {
    let before: StoredCookie[] | undefined;
    const seen = await page.inTurn(async () => {
      before = session.current?.state.cookies;
      await goto();
      return look(page, url, take);
    });
    if (await isSignedIn(engines, page, seen.signs, { asked: url, before })) return seen;
  }
  return renewAt(engines, page, url, take);
}

/** Signs in again in this very page, or takes the session of whoever just has, and ends on the URL. */
export async function renewAt<T>(engines: Engines, page: SitePage, url: URL, take: Take<T>): Promise<Seen<T>> {
  const session = await renewSession(engines, page.lease, { ended: page.generation, url, page });
  // Signing in ignores the grant's path limits, so what it loaded is not for a limited agent to see.
  if (session.generation === page.generation && page.lease.reach.paths.length === 0) return look(page, url, take);
  return page.inTurn(() => page.goto(url).then(() => look(page, url, take)));
}

async function look<T>(page: SitePage, url: URL, take: Take<T>): Promise<Seen<T>> {
  const taking = take();
  // Without a session no probe follows, so a form that is drawn during the taking has to be seen here.
  const judging = page.lease.signedIn ? drawnSigns(page, url) : taking.then(() => drawnSigns(page, url));
  const [signs, value] = await Promise.all([judging, taking]);
  return { signs, value };
}

/**
 * Judges the page that the browser shows.
 *
 * @param load What was asked for, with the cookies before that, if the page was not reached by steps.
 */
export async function isSignedIn(
  engines: Engines,
  page: SitePage,
  signs: PageSigns,
  load?: Pick<Doubt, 'asked' | 'before'>,
): Promise<boolean> {
  const { lease, generation } = page;
  const url = page.blocked?.url ?? new URL(page.browser.tab.url);
  const traffic = trafficOf(lease);
  if (!lease.signedIn) return true;
  const isLoad = load !== undefined;
  if (await isVouchedFor(engines, lease, { by: 'browser', url, signs, isLoad, generation })) {
    // The next step on this page need not ask again, for as long as the page stays much as it is.
    if (isLoad && !signs.signOutLink && lease.session.current?.probe?.by === 'get') traffic.noteHarmless(url, signs);
    if (signs.status < 400) await noteWorking(engines, lease);
    if (load && !signs.dataRefused) await noteAllData(page, load.asked);
    return true;
  }
  const doubt = { by: 'browser' as const, asked: url, before: undefined, ...load, signs, url, generation };
  const verdict = await traffic.inTurn(async () => {
    const { current } = lease.session;
    // The page was loaded under an earlier session, which a probe cannot speak for.
    const isOutdated =
      current?.generation !== generation && (isLoad || suspicionOf(signs, current?.probe ?? null) === 'strong');
    return isOutdated ? 'signed_out' : settleDoubt(engines, lease, doubt);
  });
  if (verdict === 'signed_in') {
    traffic.noteHarmless(url, signs);
    await noteWorking(engines, lease);
  }
  // What a site shows while it is down is no answer to what was asked. After steps, the agent has to see where they led.
  if (isLoad && verdict === 'unavailable' && signs.status < 500 && isNotice(signs))
    ensureNoObstacle(lease.site, verdict);
  return verdict !== 'signed_out';
}

/** The page that signed in may still count a refusal from before, so the probe learns from a fresh load too. */
async function noteAllData({ lease: { session }, generation }: SitePage, loaded: URL): Promise<void> {
  const probe = session.current?.probe;
  if (probe?.by === 'browser' && probe.url === loaded.href && !probe.getsAllData)
    await session.saveProbe(generation, { ...probe, getsAllData: true });
}
