import type { Protocol } from 'devtools-protocol';
import type { KeyporterError } from '../../contract/errors.ts';
import type { CdpSession } from './cdp.ts';
import { BY_STRICTNESS, type Checkpoint, type Ruling, UNCHECKED } from './checkpoint.ts';
import { declineDialog } from './dialogs.ts';
import { actionFailed, browserClosed } from './failures.ts';
import { Guard } from './guard.ts';
import type { SiteBrowser, WindowHost } from './site-browser.ts';
import { Tabs } from './tabs.ts';
import { Targets } from './targets.ts';

const MOST_ENDED_KEPT = 32;

/**
 * A context's shared and service workers, which belong to no one window. They may go where any open window may, and
 * each is told of it. Nothing shows whose wish a write of theirs is, so it takes the consent of all.
 */
export class SharedWorkers {
  readonly guard: Guard;
  readonly targets: Targets;
  readonly #windows: () => SiteBrowser[];
  /** A worker may act for a window that has gone, so that keeps its say until another has been given input. */
  #ended: { checkpoint: Checkpoint; at: number }[] = [];
  #running = 0;

  constructor({ outlet, chromium }: WindowHost, windows: () => SiteBrowser[], onChange: () => void) {
    const guard = new Guard(outlet, chromium.lastCheck);
    this.guard = guard;
    this.#windows = windows;
    guard.rules = (request) => {
      const refusals = this.#openGuards().map((each) => each.wouldRefuse(request));
      return refusals.includes(undefined) ? undefined : (refusals[0] ?? browserClosed());
    };
    guard.checkpoint = this.#strictest();
    guard.refusals.onAdd = (refusal) => {
      for (const each of this.#openGuards()) each.refusals.add(refusal);
    };
    guard.exchanges.recent.onAdd = (exchange) => {
      for (const each of this.#openGuards()) each.exchanges.recent.add(exchange);
    };
    const noPages = {
      tabs: new Tabs(onChange),
      onDialog: declineDialog,
      onLeaving: onChange,
      onDocument: onChange,
      onNewTab: onChange,
    };
    this.targets = new Targets({ ...noPages, guard, timeoutMs: chromium.timeoutMs, onChange }, chromium.userAgent);
  }

  adopt(session: CdpSession, target: Protocol.Target.TargetInfo): void {
    this.#running++;
    session.onEnd(() => this.#running--);
    this.targets.adoptWorker(session, target);
  }

  noteEnded({ guard: { checkpoint } }: SiteBrowser): void {
    this.#ended =
      this.#running > 0 ? [...this.#ended.slice(-MOST_ENDED_KEPT), { checkpoint, at: performance.now() }] : [];
  }

  #openGuards(): Guard[] {
    return this.#windows().flatMap((window) => (window.closed ? [] : window.guard));
  }

  /** Those with a say, the one that was given input last first. */
  #checkpoints(): Checkpoint[] {
    const present = this.#windows().map(({ guard }) => guard.checkpoint);
    present.sort((a, b) => b.touchedAt - a.touchedAt);
    this.#ended = this.#ended.filter(({ at }) => at > (present[0]?.touchedAt ?? 0));
    return [...present, ...this.#ended.map(({ checkpoint }) => checkpoint)];
  }

  #strictest(): Checkpoint {
    const ruledBy = new WeakMap<Ruling, Checkpoint>();
    const strictness = ({ does }: Ruling): number => BY_STRICTNESS.indexOf(does);
    return {
      ...UNCHECKED,
      rule: (request, passage) => {
        const rulings = this.#checkpoints().map((checkpoint) => {
          const ruling = checkpoint.rule(request, passage);
          ruledBy.set(ruling, checkpoint);
          return ruling;
        });
        const [strictest = { does: 'stop' }] = rulings.toSorted((a, b) => strictness(b) - strictness(a));
        const [likeliest] = rulings;
        const isOverruled = likeliest?.does === 'record' && likeliest.effect?.is !== 'noise' && strictest !== likeliest;
        if (isOverruled)
          this.guard.refusals.add({ error: overruled(), origin: request.url.origin, kind: 'asset', secret: false });
        return strictest;
      },
      carryOut: (ruling, request, passage) => {
        const checkpoint = ruledBy.get(ruling);
        if (checkpoint) checkpoint.carryOut(ruling, request, passage);
        else passage.drop();
      },
    };
  }
}

function overruled(): KeyporterError {
  return actionFailed(
    'A write came from a worker that is shared with a window under a stricter grant. Try again once that has closed.',
  );
}
