import type { Redactor } from '../../core/redact/redactor.ts';
import type { Span } from '../../core/redact/span.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import { spansByPiece } from '../readable/pieces.ts';
import { withClosedRoots } from './closed-roots.ts';
import { despiteNavigation, inPage, unlessFrameFails } from './page-calls.ts';

const ATTEMPTS = 3;

export interface Screenshot {
  mimeType: string;
  bytes: Uint8Array;
}

type Finder = Pick<Redactor, 'spans' | 'field'>;
type Format = 'png' | 'jpeg';
type Places = [piece: number, spans: Span[]][];

/** The text comes to the gateway and only places go back, so no frame learns a secret that it did not have. */
async function secretPlaces(frame: Frame, redactor: Finder): Promise<Places> {
  const { pieces, fields } = await withClosedRoots(frame, inPage, () => frame.call(inPage, 'drawn'));
  const places = new Map<number, Span[]>(spansByPiece(pieces, redactor));
  for (const [piece, name] of Object.entries(fields)) {
    const value = pieces[Number(piece)] ?? '';
    if (redactor.field(name, value) !== value) places.set(Number(piece), []);
  }
  return [...places];
}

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
