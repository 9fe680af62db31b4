import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import type { Access } from '../../core/core.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import { LIVE_LIMITS } from './limits.ts';
import type { LiveView } from './live-view.ts';
import { dropLiveView, hasLiveView } from './records.ts';

/** Twice within the two seconds in which a revocation must close a browser. */
const WATCH_MS = 750;
const ANNOUNCE_MS = 5000;

/** The live views on this node, and the pages that are held for a person. */
export class LiveViews {
  /** Oldest first, each with the promise of its end. */
  readonly #open = new Map<LiveView, Promise<void>>();

  /** A live view does not exist for anyone but the member whom it was opened for. */
  find(member: Member, id: string): LiveView {
    const view = this.#of(member.id).find((each) => each.id === id);
    if (view) return view;
    throw new KeyporterError('not_found', 'This live view has closed, or is not yours. Open a new one.');
  }

  onSite(memberId: string, siteId: string): LiveView | undefined {
    return this.#of(memberId).find(({ site }) => site.id === siteId);
  }

  /** Takes a view in, and closes it when its time or its member's right is up. Closes it at once if there is no room. */
  async add(access: Access, view: LiveView): Promise<void> {
    const { browser } = view.page;
    try {
      this.#makeRoom(view.memberId);
      const announced = view.announce();
      const ended = announced
        .then(() => keepOpen(access, view))
        .finally(() => browser.close())
        .finally(() => dropLiveView(access.db, view.id))
        .catch((error: unknown) => access.log.warn({ err: error, site: view.site.id }, 'live view failed'))
        .finally(() => this.#open.delete(view));
      this.#open.set(view, ended);
      await announced;
    } catch (error) {
      await browser.close();
      throw error;
    }
  }

  /** Resolves once no node takes the view to be open. */
  async end(view: LiveView): Promise<void> {
    await Promise.all([view.page.browser.close(), this.#open.get(view)]);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((view) => this.end(view)));
  }

  #of(memberId?: string): LiveView[] {
    return [...this.#open.keys()].filter((view) => !view.closed && (!memberId || view.memberId === memberId));
  }

  /** A held page that its person has not come to yet gives way. Their request then opens a fresh view. */
  #makeRoom(memberId: string): void {
    for (const [whose, most] of [
      [memberId, LIVE_LIMITS.perMember],
      [undefined, LIVE_LIMITS.perNode],
    ] as const) {
      const views = this.#of(whose);
      if (views.length < most) continue;
      const unattended = views.find(({ wanted, watchedAt }) => wanted && watchedAt === undefined);
      if (!unattended)
        throw new KeyporterError('browser_busy', `${most} live views are open. Finish or close one first.`);
      void unattended.page.browser.close();
    }
  }
}

async function keepOpen(access: Access, view: LiveView): Promise<void> {
  const openedAt = Date.now();
  let announcedAt = openedAt;
  for (;;) {
    await Promise.race([view.page.browser.whenClosed, sleep(WATCH_MS, undefined, { ref: false })]);
    const now = Date.now();
    const isOver = view.expiresAt <= timestamp() || now - (view.watchedAt ?? openedAt) > LIVE_LIMITS.heldMs;
    if (view.closed || isOver || !(await stands(access, view))) return;
    if (now - announcedAt < ANNOUNCE_MS) continue;
    announcedAt = now;
    await view.announce();
  }
}

/** Any change to the site ends a view, but for those that the view is making itself. */
async function stands({ db }: Access, view: LiveView): Promise<boolean> {
  const member = await db.selectFrom('members').selectAll().where('id', '=', view.memberId).executeTakeFirst();
  if (!member || !mayEdit(member, view.site)) return false;
  return view.changingSite || hasLiveView(db, { id: view.id });
}
