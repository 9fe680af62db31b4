import type { PageSigns, SessionState } from '../../contract/session.ts';
import type { Engines } from '../engines.ts';
import { settleDoubt } from '../session/probe.ts';
import { renewSession } from '../session/renew.ts';
import type { SitePage } from '../session/site-page.ts';
import { trafficOf } from '../session/traffic.ts';
import { suspicionOfDrawn } from '../walls/judge.ts';

/** A page in the browser, with what was taken from it. */
export interface Seen<T> {
  signs: PageSigns;
  value: T;
}

/** Takes something from the page, such as a snapshot, along with the browser's state at that moment. */
export type Take<T> = () => Promise<{ value: T; state: SessionState }>;

/**
 * Opens a URL in the page, signed in. Taking and judging run side by side, since the page is nearly always the one
 * wanted; what was taken from a wall is thrown away.
 */
export async function arrive<T>(engines: Engines, page: SitePage, url: URL, take: Take<T>): Promise<Seen<T>> {
  if (page.given) {
    await page.goto(url);
    const [signs, { value, state }] = await Promise.all([page.signs(url), take()]);
    if (await isSignedIn(engines, page, signs, state, url)) return { signs, value };
  }
  return renewAt(engines, page, url, take);
}

/** Signs in again in this very page, or takes the session of whoever just has, and ends on the URL. */
export async function renewAt<T>(engines: Engines, page: SitePage, url: URL, take: Take<T>): Promise<Seen<T>> {
  const session = await renewSession(engines, page.lease, { ended: page.given, url, page });
  const signedInElsewhere = session.generation !== page.given?.generation;
  if (signedInElsewhere) await page.adopt(session);
  // Signing in ignores the grant's path limits, so what it loaded is not for a limited agent to see.
  if (signedInElsewhere || page.lease.reach.paths.length > 0) await page.goto(url);
  const [signs, { value }] = await Promise.all([page.signs(url), take()]);
  return { signs, value };
}

/** Judges the page that the browser shows, and writes its state back unless the session has ended. */
export async function isSignedIn(
  engines: Engines,
  page: SitePage,
  signs: PageSigns,
  mine: SessionState,
  asked?: URL,
): Promise<boolean> {
  const { lease, given } = page;
  const url = page.blocked?.url ?? new URL(page.browser.tab.url);
  const traffic = trafficOf(lease);
  const probe = lease.session.current?.probe ?? null;
  const suspicion = lease.signedIn ? suspicionOfDrawn(signs, probe) : 'none';
  // A drawn page's length is not known, so a teaser looks like the article did. Where a GET can tell, it is asked.
  const isExcused = suspicion === 'weak' && !(asked && probe?.by === 'get') && traffic.isHarmless(url, signs);
  if (!given || suspicion === 'none' || isExcused) {
    traffic.noteSessionLasted();
    if (asked && !signs.dataRefused) await noteAllData(page, asked);
    page
      .save(mine)
      .catch((error: unknown) => engines.log.warn({ err: error, site: lease.site.id }, 'write-back failed'));
    return true;
  }
  const doubt = { by: 'browser' as const, asked: asked ?? url, signs, url, given, mine };
  const verdict = await traffic.inTurn(() => settleDoubt(engines, lease, doubt));
  if (verdict === 'signed_in') {
    traffic.noteHarmless(url, signs);
    page.given = { ...given, state: mine };
  }
  return verdict !== 'signed_out';
}

/** The page that signed in may still count a refusal from before, so the probe learns from a fresh load too. */
async function noteAllData({ lease: { session }, given }: SitePage, loaded: URL): Promise<void> {
  const probe = session.current?.probe;
  if (given && probe?.by === 'browser' && probe.url === loaded.href && !probe.getsAllData)
    await session.saveProbe(given, { ...probe, getsAllData: true });
}
