import { escapeText } from 'entities/escape';
import type { Tab } from '../chromium/tab.ts';
import type { FrameSlot } from './outline.ts';
import { type FrameReading, inPage, readFrames } from './page-calls.ts';

interface Serialised {
  title: string;
  parts: (string | FrameSlot)[];
}

function flatten(reading: FrameReading<Serialised> | undefined): string {
  const htmlOf = (part: string | FrameSlot): string =>
    typeof part === 'string' ? part : flatten(reading?.children.get(part.frame));
  return reading?.found.parts.map(htmlOf).join('') ?? '';
}

/**
 * The rendered page as HTML: shadow roots and frames flattened, hidden content left out, and fields with their present
 * values, except passwords and codes. Echoed secrets are NOT masked: it is input for `readDocument`, which does that.
 */
export async function pageHtml(tab: Tab): Promise<string> {
  const reading = await readFrames<Serialised>(tab, {
    read: (frame) => frame.call(inPage, 'html'),
    slotsIn: ({ parts }) => parts.flatMap((part) => (typeof part === 'string' ? [] : [part.frame])),
  });
  const title = escapeText(reading.found.title);
  return `<!doctype html><meta charset="utf-8"><title>${title}</title><body>${flatten(reading)}</body>`;
}
