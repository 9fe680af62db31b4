import { deepClosest, deepParent } from './deep.ts';
import { presenceOf } from './layout.ts';
import { boxOf, deepText, isFilled } from './lines.ts';
import { viewOf } from './lists.ts';
import { announceScroll, nextFrame, nextTask, scrollBy } from './scrolling.ts';
import { isListenedTo, observedElements } from './watched.ts';

const BRINGS_NO_TEXT = 'img, picture, video, source, canvas, svg, a';
/** So many elements of one kind are scrolled to before the others are taken to bring nothing either. */
const TRIED_OF_A_KIND = 2;
const ROUND_MS = 2000;
const MOST_SCREENS = 200;

function stateOf(element: Element): string {
  return `${element.isConnected} ${presenceOf(element)} ${deepText(element).length}`;
}

/** Scrolls to what a page shows or loads only once it comes into view. A page that watches nothing is left alone. */
export class LazyContent {
  /** Whether scrolling has brought anything. */
  hasBrought = false;
  #panes: Element[] = [];
  #unseen: Element[] = [];
  readonly #faded = new Set<Element>();
  /** How far each pane was scrolled when it was read. */
  readonly #starts = new Map<Element, number>();
  /** The height at which each pane's end was last visited. */
  readonly #ends = new Map<Element, number>();
  readonly #visited = new Map<Element, { kind: string; state: string }>();
  readonly #tried = new Map<string, number>();
  readonly #fruitful = new Set<string>();
  readonly #revealed = new Set<Element>();
  readonly #changes = new MutationObserver((records) => {
    this.hasBrought ||= records.some(({ addedNodes }) => [...addedNodes].some((node) => deepText(node).trim() !== ''));
  });

  /** Takes in what a pass has noted, and tells whether there is anywhere to scroll to. */
  plan(panes: Element[], unseen: Element[]): boolean {
    const canScroll = (pane: Element): boolean =>
      pane === document.scrollingElement || getComputedStyle(pane).overflowY !== 'hidden';
    this.#panes = panes.filter(canScroll);
    this.#unseen = unseen;
    for (const pane of this.#panes) this.#starts.set(pane, pane.scrollTop);
    this.#judgeVisits();
    return this.#panes.length > 0 && (this.#stops().length > 0 || this.#openEnds().length > 0);
  }

  /** Visits each place once. The page must come to rest before the next round, which tells whether there is more. */
  async round(): Promise<boolean> {
    this.#judgeVisits();
    const [stops, ends] = [this.#stops(), this.#openEnds()];
    if (stops.length + ends.length === 0) return false;
    this.#changes.observe(document, { childList: true, subtree: true });
    if (this.hasBrought || this.#ends.size > 0) announceScroll();
    const deadline = performance.now() + ROUND_MS;
    for (const stop of stops) {
      if (this.#visited.has(stop)) continue;
      if (performance.now() > deadline) return true;
      await this.#visit(stop, stops);
    }
    for (const pane of ends) await this.#goToEnd(pane);
    return true;
  }

  /** Runs a pass with everything shown that was shown while in view. Some pages fade it out again. */
  whileRevealed<Value>(pass: () => Value): Value {
    const shown = { opacity: 1, visibility: 'visible' };
    const held = [...this.#revealed].map((element) => element.animate([shown, shown], { fill: 'both' }));
    try {
      return pass();
    } finally {
      for (const animation of held) animation.cancel();
    }
  }

  stop(): void {
    this.#changes.disconnect();
  }

  #paneOf(element: Element): Element | undefined {
    return deepClosest(deepParent(element), (each) => this.#panes.includes(each)) ?? undefined;
  }

  #kindOf(element: Element): string {
    return `${element.localName} ${element.classList[0]} ${this.#faded.has(element)}`;
  }

  /** @param asRead Judges by where its pane was when it was read. */
  #isOutOfView(element: Element, asRead: boolean): boolean {
    const pane = element.checkVisibility() && this.#paneOf(element);
    if (!pane || getComputedStyle(element).position === 'fixed') return false;
    const { top, bottom } = viewOf(pane);
    const box = boxOf(element);
    const moved = asRead ? pane.scrollTop - (this.#starts.get(pane) ?? 0) : 0;
    // Most pages wait until a good part of the element is in view.
    return box.top + moved < top || box.bottom + moved > Math.min(bottom, innerHeight) - (bottom - top) / 4;
  }

  #stops(): Element[] {
    const observed = observedElements().filter((element) => !element.matches(BRINGS_NO_TEXT));
    const frames = [...document.querySelectorAll<HTMLIFrameElement>('iframe[loading=lazy]')].filter(
      ({ src, contentDocument }) => URL.parse(src)?.origin === origin && contentDocument?.URL === 'about:blank',
    );
    const isWatched = observed.length > 0 || this.#panes.some(isListenedTo);
    const faded = isWatched ? this.#unseen.filter((element) => element.checkVisibility() && isFilled(element)) : [];
    for (const element of faded) this.#faded.add(element);
    const tried = new Map(this.#tried);
    return [...new Set([...faded, ...observed, ...frames])].filter((element) => {
      if (this.#visited.has(element)) return false;
      const kind = this.#kindOf(element);
      const count = tried.get(kind) ?? 0;
      if ((count >= TRIED_OF_A_KIND && !this.#fruitful.has(kind)) || !this.#isOutOfView(element, true)) return false;
      tried.set(kind, count + 1);
      return true;
    });
  }

  /** The panes whose end may load more: it is watched, and has moved since it was last in view. */
  #openEnds(): Element[] {
    const watched = new Set(observedElements().flatMap((each) => (each.matches('img') ? [] : this.#paneOf(each))));
    return this.#panes.filter(
      (pane) => (watched.has(pane) || isListenedTo(pane)) && pane.scrollHeight > (this.#ends.get(pane) ?? 0),
    );
  }

  async #visit(stop: Element, stops: Element[]): Promise<void> {
    stop.scrollIntoView({
      block: boxOf(stop).bottom - boxOf(stop).top > innerHeight ? 'start' : 'center',
      behavior: 'instant',
    });
    const isWellInView = (other: Element): boolean =>
      this.#paneOf(other) === this.#paneOf(stop) && !this.#isOutOfView(other, false);
    const inView = stops.filter((other) => other === stop || (!this.#visited.has(other) && isWellInView(other)));
    for (const element of inView) {
      const kind = this.#kindOf(element);
      this.#visited.set(element, { kind, state: element.matches('iframe') ? '' : stateOf(element) });
      this.#tried.set(kind, (this.#tried.get(kind) ?? 0) + 1);
    }
    await nextFrame();
    await nextTask();
    for (const element of inView) this.#judge(element);
  }

  /** Goes a screen at a time, for handlers that look at what is in view. */
  async #goToEnd(pane: Element): Promise<void> {
    if (this.#ends.has(pane)) this.hasBrought = true;
    const from = this.#ends.get(pane) ?? 0;
    const height = pane.scrollHeight;
    this.#ends.set(pane, height);
    if (pane !== document.scrollingElement) pane.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    const stride = Math.max(pane.clientHeight * 0.9, (height - from) / MOST_SCREENS);
    if (isListenedTo(pane)) for (let top = from; top < height; top += stride) scrollBy(pane, top - pane.scrollTop);
    scrollBy(pane, height - pane.scrollTop - pane.clientHeight);
    await nextFrame();
  }

  #judgeVisits(): void {
    for (const element of this.#visited.keys()) this.#judge(element);
  }

  #judge(element: Element): void {
    const visit = this.#visited.get(element);
    const isRevealed = this.#faded.has(element) && presenceOf(element) === 'shown';
    if (!visit || (!isRevealed && visit.state === stateOf(element))) return;
    this.#fruitful.add(visit.kind);
    this.hasBrought = true;
    if (isRevealed) this.#revealed.add(element);
  }
}
