import type { Redactor } from '../../core/redact/redactor.ts';
import type { Frame } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import type { Block } from '../readable/document.ts';
import { oneLine } from './control-text.ts';
import type { Outline } from './outline.ts';
import { type FrameReading, inPage, readFrames } from './page-calls.ts';
import type { Refs } from './refs.ts';
import { type Rendered, render } from './render.ts';

/** One frame's share of a snapshot. */
export interface RenderedFrame extends Rendered {
  frame: Frame;
  document: string;
}

/** A tab at one moment, masked. */
export interface Snapshot {
  title: string;
  blocks: Block[];
  /** Differs between two snapshots when the agent has come to another page. */
  page: string;
  frames: RenderedFrame[];
}

/** Reads a tab as it is now. */
export async function takeSnapshot(tab: Tab, learning: Promise<Redactor>, refs: Refs): Promise<Snapshot> {
  const outlines = readFrames<Outline>(tab, {
    read: (frame) => frame.call(inPage, 'outline'),
    slotsIn: ({ items }) => items.flatMap((item) => (typeof item === 'object' && 'frame' in item ? [item.frame] : [])),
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
      blocksOfFrame: (slot) => blocksOf(children.get(slot)),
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
