import { escapeText } from 'entities/escape';
import type { Redactor } from '../../core/redact/redactor.ts';
import type { Tab } from '../chromium/tab.ts';
import type { Block } from '../readable/document.ts';
import { oneLine } from '../readable/escape.ts';
import { type LongValue, longValuesOf } from './long-values.ts';
import type { FramePlaceholder, Notice, Outline, Scope, Serialised } from './outline.ts';
import { type FrameReading, inPage, readFrames } from './page-calls.ts';
import type { Refs } from './refs.ts';
import { type Rendered, render } from './render.ts';
import { type FrameUnread, readWhole, type WholePage } from './whole-page.ts';

/** One frame's share of a snapshot. */
export interface RenderedFrame extends Rendered, FrameUnread, Pick<Outline, 'rows'> {
  document: string;
}

/** A tab at one moment, masked. */
export interface PageSnapshot {
  title: string;
  blocks: Block[];
  values: LongValue[];
  /** Differs between two snapshots when the agent has come to another page. */
  page: string;
  frames: RenderedFrame[];
  /** Those of all frames, and the tab's latest alerts. */
  notices: Notice[];
}

const GENERATED_TEXT = `<style>${['before', 'after'].map((side) => `[data-${side}-text]::${side}{content:attr(data-${side}-text)}`).join('')}</style>`;

/** Reads a tab as it is now. */
export async function takeSnapshot(
  tab: Tab,
  learning: Promise<Redactor>,
  refs: Refs,
  scope: Scope,
): Promise<PageSnapshot> {
  const outlines = readFrames<Outline>(tab, {
    read: (frame) => frame.call(inPage, 'outline', scope),
    ownerIdsIn: ({ items }) =>
      items.flatMap((item) => (typeof item === 'object' && 'frame' in item ? [item.frame] : [])),
  });
  const [top, redactor] = await Promise.all([outlines, learning]);
  const frames: RenderedFrame[] = [];
  const notices = tab.dialogs.alerts.map(({ message, serial }): Notice => ({ text: message, tone: 'alert', serial }));
  const blocksOf = (reading: FrameReading<Outline> | undefined): Block[] => {
    if (!reading) return [];
    const { frame, found, children } = reading;
    const { document, items, title, notices: own, ...unread } = found;
    const rendered = render(items, {
      redactor,
      refOf: (id) => refs.refOf({ frame, address: { document, id } }),
      blocksOfFrame: (ownerId) => blocksOf(children.get(ownerId)),
    });
    notices.push(...own);
    frames.push({ ...rendered, ...unread, frame, document });
    return rendered.blocks;
  };
  const blocks = blocksOf(top);
  return {
    title: oneLine(redactor.text(top.found.title)),
    blocks,
    values: frames.flatMap(({ controls }) => longValuesOf(controls, redactor)),
    page: `${top.found.document} ${URL.parse(tab.url)?.pathname}`,
    frames,
    notices: notices.map((notice) => ({ ...notice, text: oneLine(redactor.text(notice.text)) })),
  };
}

function flatten(reading: FrameReading<Serialised> | undefined): string {
  const htmlOf = (part: string | FramePlaceholder): string =>
    typeof part === 'string' ? part : flatten(reading?.children.get(part.frame));
  return reading?.found.parts.map(htmlOf).join('') ?? '';
}

function framesIn({ frame, found, children }: FrameReading<Serialised>): FrameUnread[] {
  return [{ ...found, frame }, ...[...children.values()].flatMap(framesIn)];
}

/**
 * All of the rendered page as HTML: shadow roots and frames flattened, hidden content left out, and fields with their
 * values, except passwords and codes. Echoed secrets are NOT masked: it is input for `readDocument`, which does that.
 */
export async function pageHtml(tab: Tab): Promise<WholePage<string>> {
  const { reading, ...rest } = await readWhole(tab, 'html', async (scope) => {
    const top = await readFrames<Serialised>(tab, {
      read: (frame) => frame.call(inPage, 'html', scope),
      ownerIdsIn: ({ parts }) => parts.flatMap((part) => (typeof part === 'string' ? [] : [part.frame])),
    });
    return { top, frames: framesIn(top) };
  });
  const { title, head } = reading.top.found;
  const start = `<!doctype html><meta charset="utf-8"><title>${escapeText(title)}</title>${GENERATED_TEXT}${head}`;
  return { reading: `${start}<body>${flatten(reading.top)}</body>`, ...rest };
}
