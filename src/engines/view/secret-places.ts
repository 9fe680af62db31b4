import type { Redactor } from '../../core/redact/redactor.ts';
import type { Span } from '../../core/redact/span.ts';
import type { Frame } from '../chromium/frame.ts';
import { Credentials } from '../readable/credentials/credentials.ts';
import { isSetUpCode } from '../readable/credentials/set-up-keys.ts';
import { spansByPiece } from '../readable/pieces.ts';
import { credentialsOf, showsCredentials } from '../readable/run-redactor.ts';
import { withClosedRoots } from './closed-roots.ts';
import { inPage } from './page-calls.ts';

export type Finder = Pick<Redactor, 'spans' | 'field'>;
export type Places = [piece: number, spans: Span[]][];

/** A picture that is not taken for an agent is one to be stored, and shows no credential under any grant. */
function withCredentials(finder: Finder, layout: string): Pick<Finder, 'spans'> {
  const ofRun = credentialsOf(finder);
  const credentials = ofRun ?? new Credentials();
  credentials.learnPage(layout);
  return ofRun ? finder : { spans: (text) => [...finder.spans(text), ...credentials.spans(text)] };
}

/** The text comes to the gateway and only places go back, so no frame learns a secret that it did not have. */
export async function secretPlaces(frame: Frame, redactor: Finder): Promise<Places> {
  const { pieces, fields, layout, pictures } = await withClosedRoots(frame, inPage, () => frame.call(inPage, 'drawn'));
  const places = new Map<number, Span[]>(spansByPiece(pieces, withCredentials(redactor, layout)));
  for (const [piece, name] of Object.entries(fields)) {
    const value = pieces[Number(piece)] ?? '';
    if (redactor.field(name, value) !== value) places.set(Number(piece), []);
  }
  for (const [piece, markup] of Object.entries(showsCredentials(redactor) ? {} : pictures))
    if (isSetUpCode(markup, layout)) places.set(Number(piece), []);
  return [...places];
}
