import { addressed } from './addressed.ts';
import { surfacesOf } from './pointer.ts';

let watched: Element | undefined;

/** Holds on to an element, whose ref would go stale as soon as its text changed. */
export const watchElement = addressed((element) => {
  watched = element;
});

export function isWatchedShown(): boolean {
  const isOpaque = (surface: Element): boolean =>
    surface.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  return watched?.isConnected === true && surfacesOf(watched).some(isOpaque);
}
