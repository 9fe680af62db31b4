import type { CdpSession } from './cdp.ts';
import { Recent } from './recent.ts';
import type { Tab } from './tab.ts';

export const MAX_TABS = 20;

/** The open tabs of one site browser, and which of them is current. */
export class Tabs {
  readonly popups = new Recent<Tab>();
  hadPopups = false;
  readonly #byId = new Map<string, Tab>();
  readonly #onEmpty: () => void;
  #current: Tab | undefined;

  /** @param onEmpty Called when the last tab has closed. */
  constructor(onEmpty: () => void) {
    this.#onEmpty = onEmpty;
  }

  get current(): Tab {
    if (!this.#current) throw new Error('The first tab is not open yet');
    return this.#current;
  }

  /** Oldest first, without those that only read or write storage. */
  all(): Tab[] {
    return [...this.#byId.values()].filter((tab) => !tab.offline);
  }

  get(id: string | undefined): Tab | undefined {
    return this.#byId.get(id ?? '');
  }

  switchTo(tab: Tab): void {
    this.#current = tab;
    tab.session.post('Page.bringToFront');
  }

  add(tab: Tab): void {
    this.#current ??= tab;
    this.#byId.set(tab.id, tab);
    tab.session.onEnd(() => this.#remove(tab));
    if (!tab.opener) return;
    this.hadPopups = true;
    if (this.#byId.size > MAX_TABS) void tab.close();
    else void this.#followPopup(tab, tab.opener);
  }

  /** Closes every tab but `kept`, and fails the calls under way in all. */
  end(reason: Error, root: CdpSession, kept?: Tab): void {
    for (const tab of this.#byId.values()) {
      if (tab === kept) root.post('Target.detachFromTarget', { sessionId: `${tab.session.id}` });
      else root.post('Target.closeTarget', { targetId: tab.id });
      tab.session.end(reason);
    }
  }

  /** A popup that was refused, or that only brought a download, has nothing to show and is closed. */
  async #followPopup(popup: Tab, opener: Tab): Promise<void> {
    this.popups.add(popup);
    opener.activity.begin(popup.id, Number.POSITIVE_INFINITY);
    opener.activity.end('popup');
    popup.activity.expectNavigation(popup.id);
    await popup.settle().catch(() => undefined);
    if (popup.gotNoDocument) await popup.close();
    opener.activity.end(popup.id);
  }

  #remove(closed: Tab): void {
    this.#byId.delete(closed.id);
    if (closed !== this.#current) return;
    const next = this.get(closed.opener?.id) ?? this.all().at(-1);
    if (next) this.switchTo(next);
    else this.#onEmpty();
  }
}
