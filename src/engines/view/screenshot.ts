import { actionFailed } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import { despiteNavigation, inPage, unlessFrameFails } from './page-calls.ts';
import { type Finder, type Places, secretPlaces } from './secret-places.ts';

const ATTEMPTS = 3;

export interface Screenshot {
  mimeType: string;
  bytes: Uint8Array;
}

type Format = 'png' | 'jpeg';

function shapeOf(places: Places): string {
  return JSON.stringify(places.map(([, spans]) => spans));
}

/** Gives nothing if the page put a secret somewhere new while the picture was being taken. */
async function attempt(tab: Tab, redactor: Finder, format: Format): Promise<Uint8Array | undefined> {
  const covered = new Map<Frame, string>();
  const coverFrame = async (frame: Frame): Promise<void> => {
    const places = await secretPlaces(frame, redactor);
    covered.set(frame, shapeOf(places));
    await frame.call(inPage, 'cover', places);
  };
  const stayedCovered = async (frame: Frame): Promise<boolean> => {
    const places = await secretPlaces(frame, redactor);
    const pieces = places.map(([piece]) => piece);
    return shapeOf(places) === (covered.get(frame) ?? shapeOf([])) && frame.call(inPage, 'isCovered', pieces);
  };
  try {
    await Promise.all(tab.frames().map(coverFrame));
    const bytes = await tab.screenshot({ format });
    return (await Promise.all(tab.frames().map(stayedCovered))).every(Boolean) ? bytes : undefined;
  } finally {
    await Promise.all(tab.frames().map((frame) => unlessFrameFails(frame.call(inPage, 'uncover'))));
  }
}

/** The viewport, with password and code fields and every known secret blacked out in all frames. */
export async function maskedScreenshot(tab: Tab, redactor: Finder, format: Format = 'png'): Promise<Screenshot> {
  for (let count = 0; count < ATTEMPTS; count++) {
    const bytes = await despiteNavigation(tab, () => attempt(tab, redactor, format));
    if (bytes) return { mimeType: `image/${format}`, bytes };
  }
  throw actionFailed('The page keeps redrawing a secret, so no safe screenshot can be taken. Read the page instead.');
}
