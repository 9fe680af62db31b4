import type { Redactor } from '../../core/redact/redactor.ts';
import type { Span } from '../../core/redact/span.ts';
import type { Frame } from '../chromium/frame.ts';
import { spansByPiece } from '../readable/pieces.ts';
import { withClosedRoots } from './closed-roots.ts';
import { inPage } from './page-calls.ts';

export type Finder = Pick<Redactor, 'spans' | 'field'>;
export type Places = [piece: number, spans: Span[]][];

/** The text comes to the gateway and only places go back, so no frame learns a secret that it did not have. */
export async function secretPlaces(frame: Frame, redactor: Finder): Promise<Places> {
  const { pieces, fields } = await withClosedRoots(frame, inPage, () => frame.call(inPage, 'drawn'));
  const places = new Map<number, Span[]>(spansByPiece(pieces, redactor));
  for (const [piece, name] of Object.entries(fields)) {
    const value = pieces[Number(piece)] ?? '';
    if (redactor.field(name, value) !== value) places.set(Number(piece), []);
  }
  return [...places];
}
