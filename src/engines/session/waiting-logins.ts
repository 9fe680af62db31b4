import type { EventBus } from '../../core/events.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';

/** A login whose password the site has taken, while a person gives the second factor in its page. */
interface WaitingLogin {
  epoch: number;
  browser: SiteBrowser;
  store(tx: Database): Promise<void>;
}

/** Each gateway's, by site id. They live as long as their pages, and on the same node. */
const waiting = new WeakMap<EventBus, Map<string, WaitingLogin>>();

/** Runs `store` in the transaction that saves the person's session. If the page closes first, the login is forgotten. */
export function storeWhenFinished(
  events: EventBus,
  { id, epoch }: SiteRecord,
  browser: SiteBrowser,
  store: WaitingLogin['store'],
): void {
  const logins = waiting.get(events) ?? follow(events);
  logins.set(id, { epoch, browser, store });
  void browser.whenClosed.then(() => logins.get(id)?.browser === browser && logins.delete(id));
}

export async function dropWaitingLogin(events: EventBus, site: SiteRecord): Promise<void> {
  await waiting.get(events)?.get(site.id)?.browser.close();
}

function follow(events: EventBus): Map<string, WaitingLogin> {
  const logins = new Map<string, WaitingLogin>();
  waiting.set(events, logins);
  events.on('site-signed-in', async (tx, site) => {
    const login = logins.get(site.id);
    if (login?.epoch === site.epoch && !login.browser.closed) await login.store(tx);
  });
  return logins;
}
