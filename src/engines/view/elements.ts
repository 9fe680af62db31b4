import type { Redactor } from '../../core/redact/redactor.ts';
import type { Frame } from '../chromium/frame.ts';
import { oneLine } from '../readable/escape.ts';
import { maskPieces } from '../readable/pieces.ts';
import type { Setting } from './page/setting.ts';
import { inPage } from './page-calls.ts';
import type { StepTarget } from './refs.ts';
import type { PageSnapshot } from './snapshot.ts';

/** A control of a snapshot, with its masked name. */
export interface ListedElement extends StepTarget {
  ref: string;
  role: string;
  name: string;
  /** Of its frame, at the time. */
  origin: string;
  /** Equal for links that lead to the same address. */
  destination: string | undefined;
}

/** The same with what stands around it, also masked. */
export type PlacedElement = ListedElement & Setting;

export function elementsIn({ frames }: PageSnapshot): ListedElement[] {
  return frames.flatMap(({ frame, document, controls }) =>
    controls.map(({ ref, name, control: { id, role, destination } }) => ({
      ...{ frame, address: { document, id }, ref, role, name, origin: frame.origin },
      destination: destination === undefined ? undefined : `${document} ${destination}`,
    })),
  );
}

/** Leaves out those that have gone since the snapshot. */
export async function withSettings(elements: ListedElement[], redactor: Redactor): Promise<PlacedElement[]> {
  const inFrame = async (frame: Frame): Promise<PlacedElement[]> => {
    const own = elements.filter((element) => element.frame === frame);
    const settings = await frame.call(
      inPage,
      'settingsOf',
      own.map(({ address }) => address),
    );
    return own.flatMap((element, at) => {
      const setting = settings[at];
      return setting ? { ...element, ...masked(setting, redactor) } : [];
    });
  };
  return (await Promise.all([...new Set(elements.map(({ frame }) => frame))].map(inFrame))).flat();
}

function masked({ row, column, under }: Setting, redactor: Redactor): Setting {
  const mask = (text: string): string => oneLine(redactor.text(text));
  const texts = maskPieces(
    row.map(({ text }) => text),
    redactor,
  );
  return {
    row: row.map((cell, at) => ({ column: mask(cell.column), text: mask(texts[at] ?? '') })).filter(({ text }) => text),
    column: mask(column),
    under: mask(under),
  };
}
