import type { SessionState } from '../../contract/session.ts';
import type { Access } from '../../core/core.ts';
import { settleDoubt } from '../session/probe.ts';
import { renewSession } from '../session/renew.ts';
import type { SitePage } from '../session/site-page.ts';
import { type Look, suspicionOfDrawn } from '../walls/judge.ts';

/** A page in the browser, with what was taken from it. */
export interface Seen<T> {
  look: Look;
  value: T;
}

/** Takes something from the page, such as a snapshot, along with the browser's state at that moment. */
export type Take<T> = () => Promise<{ value: T; state: SessionState }>;

/**
 * Opens a URL in the page, signed in. Taking and judging run side by side, since the page is nearly always the one
 * wanted; what was taken from a wall is thrown away.
 */
export async function arrive<T>(access: Access, page: SitePage, url: URL, take: Take<T>): Promise<Seen<T>> {
  if (page.given) {
    await page.goto(url);
    const [look, { value, state }] = await Promise.all([page.look(url), take()]);
    if (await isSignedIn(access, page, look, state, url)) return { look, value };
  }
  return renewAt(access, page, url, take);
}

/** Signs in again in this very page, or takes the session of whoever just has, and ends on the URL. */
export async function renewAt<T>(access: Access, page: SitePage, url: URL, take: Take<T>): Promise<Seen<T>> {
  const session = await renewSession(access, page.lease, { ended: page.given, url, page });
  const signedInElsewhere = session.generation !== page.given?.generation;
  if (signedInElsewhere) await page.adopt(session);
  // Signing in ignores the grant's path limits, so what it loaded is not for a limited agent to see.
  if (signedInElsewhere || page.reach.paths.length > 0) await page.goto(url);
  const [look, { value }] = await Promise.all([page.look(url), take()]);
  return { look, value };
}

/** Judges the page that the browser shows, and writes its state back unless the session has ended. */
export async function isSignedIn(
  access: Access,
  page: SitePage,
  look: Look,
  mine: SessionState,
  asked?: URL,
): Promise<boolean> {
  const { lease, given } = page;
  const url = page.blocked?.url ?? new URL(page.browser.tab.url);
  const { traffic } = lease.slot;
  const probe = lease.slot.current?.probe ?? null;
  const suspicion = lease.signedIn ? suspicionOfDrawn(look, probe) : 'none';
  // A drawn page's length is not known, so a teaser looks like the article did. Where a GET can tell, it is asked.
  const isExcused = suspicion === 'weak' && !(asked && probe?.by === 'get') && traffic.isHarmless(url, look);
  if (!given || suspicion === 'none' || isExcused) {
    traffic.noteSessionLasted();
    if (asked && !look.dataRefused) await noteAllData(page, asked);
    page
      .save(mine)
      .catch((error: unknown) => access.log.warn({ err: error, site: lease.site.id }, 'write-back failed'));
    return true;
  }
  const doubt = { by: 'browser' as const, asked: asked ?? url, look, url, given, mine };
  const verdict = await traffic.inTurn(() => settleDoubt(access, lease, doubt));
  if (verdict === 'signed_in') {
    traffic.noteHarmless(url, look);
    page.given = { ...given, state: mine };
  }
  return verdict !== 'signed_out';
}

/** The page that signed in may still count a refusal from before, so the probe learns from a fresh load too. */
async function noteAllData({ lease: { slot }, given }: SitePage, loaded: URL): Promise<void> {
  const probe = slot.current?.probe;
  if (given && probe?.by === 'browser' && probe.url === loaded.href && !probe.getsAllData)
    await slot.saveProbe(given, { ...probe, getsAllData: true });
}
