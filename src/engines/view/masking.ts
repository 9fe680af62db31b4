import { MASK, type Redactor } from '../../core/redact/redactor.ts';
import { joinSpans, type Span } from '../../core/redact/span.ts';

/** A stretch of one piece. A secret that is split over pieces begins in the first and continues in the others. */
export interface Stretch extends Span {
  continues: boolean;
}

/** Finds secrets in the pieces joined by `glue`, as spans of the pieces joined by nothing. */
function spansWhenJoined(pieces: string[], glue: string, redactor: Pick<Redactor, 'spans'>): Span[] {
  let [piece, start] = [0, 0];
  const unglued = (position: number): number => {
    while (position > start + (pieces[piece] as string).length)
      start += (pieces[piece++] as string).length + glue.length;
    return position - piece * glue.length;
  };
  return redactor.spans(pieces.join(glue)).map((span) => ({ start: unglued(span.start), end: unglued(span.end) }));
}

/**
 * Where secrets stand in the pieces of a text, by piece. The pieces are read both run together, for a secret that is
 * split over tags, and apart, for a short one that counts only as a whole word.
 */
export function secretStretches(pieces: string[], redactor: Pick<Redactor, 'spans'>): Map<number, Stretch[]> {
  const stretches = new Map<number, Stretch[]>();
  let [first, firstStart] = [0, 0];
  for (const { start, end } of joinSpans([
    ...spansWhenJoined(pieces, '', redactor),
    ...spansWhenJoined(pieces, ' ', redactor),
  ])) {
    if (start === end) continue;
    while (firstStart + (pieces[first] as string).length <= start) firstStart += (pieces[first++] as string).length;
    for (let piece = first, at = firstStart; at < end; at += (pieces[piece++] as string).length) {
      const stretch = {
        start: Math.max(start - at, 0),
        end: Math.min(end - at, (pieces[piece] as string).length),
        continues: piece > first,
      };
      const known = stretches.get(piece);
      if (known) known.push(stretch);
      else stretches.set(piece, [stretch]);
    }
  }
  return stretches;
}

/** The same pieces with every secret masked, in the piece where it begins. */
export function maskPieces(pieces: string[], redactor: Redactor): string[] {
  const masked = [...pieces];
  for (const [piece, stretches] of secretStretches(pieces, redactor)) {
    const text = pieces[piece] as string;
    let [result, from] = ['', 0];
    for (const { start, end, continues } of stretches) {
      result += text.slice(from, start) + (continues ? '' : MASK);
      from = end;
    }
    masked[piece] = result + text.slice(from);
  }
  return masked;
}
