import type { Point } from '../../chromium/frame.ts';
import { deepElementAt } from './deep.ts';
import { painted } from './pointer.ts';
import { type Direction, paneAround, strideOf } from './scrolling.ts';

export interface WheelEffect {
  /** The page's own script has dealt with it, in the browser's place. */
  wasTaken: boolean;
  hasChanged: boolean;
  /** What it did there cannot be seen. */
  isOnCanvas: boolean;
}

let finish: (() => WheelEffect) | undefined;

/** How far a scroll moves the pane at a point. Nothing if there is no pane. */
export function strideAt({ x, y }: Point, direction: Direction): number | undefined {
  const pane = paneAround(deepElementAt(x, y), direction);
  return pane ? strideOf(pane, direction) : undefined;
}

/** @param at Where the wheel will be turned, unless that is in a frame of this document. */
export function watchWheel(at?: Point): void {
  finish?.();
  const under = at && deepElementAt(at.x, at.y);
  const listening = new AbortController();
  const options = { capture: true, passive: true, signal: listening.signal };
  let wheel: Event | undefined;
  let hasChanged = false;
  const noteChange = (): void => {
    hasChanged = true;
  };
  const noteWheel = (event: Event): void => {
    wheel = event;
  };
  const observer = new MutationObserver(noteChange);
  addEventListener('wheel', noteWheel, options);
  for (const root of new Set([document, under?.getRootNode() ?? document])) {
    root.addEventListener('scroll', noteChange, options);
    if (under) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  finish = () => {
    listening.abort();
    observer.disconnect();
    return { wasTaken: wheel?.defaultPrevented === true, hasChanged, isOnCanvas: under?.localName === 'canvas' };
  };
}

/** What has happened since `watchWheel`. */
export async function wheelEffect(): Promise<WheelEffect | undefined> {
  await painted();
  return finish?.();
}
