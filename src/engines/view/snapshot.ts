import { escapeText } from 'entities/escape';
import type { Redactor } from '../../core/redact/redactor.ts';
import type { Frame } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import type { Block } from '../readable/document.ts';
import { oneLine } from '../readable/escape.ts';
import type { FramePlaceholder, Outline } from './outline.ts';
import { type FrameReading, inPage, readFrames } from './page-calls.ts';
import type { Refs } from './refs.ts';
import { type Rendered, render } from './render.ts';

/** One frame's share of a snapshot. */
export interface RenderedFrame extends Rendered {
  frame: Frame;
  document: string;
}

/** A tab at one moment, masked. */
export interface PageSnapshot {
  title: string;
  blocks: Block[];
  /** Differs between two snapshots when the agent has come to another page. */
  page: string;
  frames: RenderedFrame[];
}

const GENERATED_TEXT = `<style>${['before', 'after'].map((side) => `[data-${side}-text]::${side}{content:attr(data-${side}-text)}`).join('')}</style>`;

interface Serialised {
  title: string;
  head: string;
  parts: (string | FramePlaceholder)[];
}

/** Reads a tab as it is now. */
export async function takeSnapshot(tab: Tab, learning: Promise<Redactor>, refs: Refs): Promise<PageSnapshot> {
  const outlines = readFrames<Outline>(tab, {
    read: (frame) => frame.call(inPage, 'outline'),
    ownerIdsIn: ({ items }) =>
      items.flatMap((item) => (typeof item === 'object' && 'frame' in item ? [item.frame] : [])),
  });
  const [top, redactor] = await Promise.all([outlines, learning]);
  const frames: RenderedFrame[] = [];
  const blocksOf = (reading: FrameReading<Outline> | undefined): Block[] => {
    if (!reading) return [];
    const { frame, found, children } = reading;
    const { document } = found;
    const rendered = render(found.items, {
      redactor,
      refOf: (id) => refs.refOf({ frame, address: { document, id } }),
      blocksOfFrame: (ownerId) => blocksOf(children.get(ownerId)),
    });
    frames.push({ ...rendered, frame, document });
    return rendered.blocks;
  };
  return {
    title: oneLine(redactor.text(top.found.title)),
    blocks: blocksOf(top),
    page: `${top.found.document} ${URL.parse(tab.url)?.pathname}`,
    frames,
  };
}

function flatten(reading: FrameReading<Serialised> | undefined): string {
  const htmlOf = (part: string | FramePlaceholder): string =>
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
    ownerIdsIn: ({ parts }) => parts.flatMap((part) => (typeof part === 'string' ? [] : [part.frame])),
  });
  const title = escapeText(reading.found.title);
  return `<!doctype html><meta charset="utf-8"><title>${title}</title>${GENERATED_TEXT}${reading.found.head}<body>${flatten(reading)}</body>`;
}
