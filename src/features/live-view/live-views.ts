import { setTimeout as sleep } from 'node:timers/promises';
import type { Site } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import { type Member, mayEdit, readMember } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import type { Engines } from '../../engines/engines.ts';
import type { FeatureCore } from '../feature.ts';
import type { ProcedureStore } from '../procedures/tables.ts';
import type { RequestParts } from '../requests/tables.ts';
import { LIVE_LIMITS } from './limits.ts';
import type { LiveView } from './live-view.ts';
import { hasLiveView } from './records.ts';

/** Twice within the two seconds in which a revocation must close a browser. */
const WATCH_MS = 750;

export interface LiveParts extends Engines {
  live: LiveViews;
  requests: RequestParts;
  procedures: ProcedureStore;
  sealer: FeatureCore<'signInSteps'>['sealer'];
  showSite(db: Database, member: Member, id: string): Promise<Site>;
}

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

  /** One that is for signing in, and not for recording a procedure. */
  findSignIn(member: Member, id: string): LiveView {
    const view = this.find(member, id);
    if (!view.isForProcedure) return view;
    throw new KeyporterError('conflict', 'This live view records a procedure. Open another one to sign in.');
  }

  onSite(memberId: string, siteId: string): LiveView | undefined {
    return this.#of(memberId).find(({ site, isForProcedure }) => site.id === siteId && !isForProcedure);
  }

  /** Takes a view in, and closes it when its time or its member's right is up. Closes it at once if there is no room. */
  async add(parts: Core, view: LiveView): Promise<void> {
    const { browser } = view.page;
    try {
      this.#makeRoom(view.memberId);
      const claim = parts.claims.take(view.id);
      const announced = claim.then(() => view.announce(parts));
      const ended = announced
        .then(() => keepOpen(parts, view))
        .finally(() => browser.close())
        .finally(async () => (await claim)?.release())
        .catch((error: unknown) => parts.log.warn({ err: error, site: view.site.id }, 'live view failed'))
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

async function keepOpen(parts: Core, view: LiveView): Promise<void> {
  const openedAt = performance.now();
  for (;;) {
    await Promise.race([view.page.browser.whenClosed, sleep(WATCH_MS, undefined, { ref: false })]);
    const now = performance.now();
    const isOver = now - openedAt > LIVE_LIMITS.longestMs || now - (view.watchedAt ?? openedAt) > LIVE_LIMITS.heldMs;
    if (view.closed || isOver || !(await mayStayOpen(parts, view))) return;
  }
}

/** Any change to the site ends a view, but for those that the view is making itself. */
async function mayStayOpen({ db }: Core, view: LiveView): Promise<boolean> {
  const member = await readMember(db, view.memberId);
  if (!member || !mayEdit(member, view.site)) return false;
  return view.changingSite || hasLiveView(db, { id: view.id });
}
