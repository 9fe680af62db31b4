import { MASK, type Redactor } from '../../core/redact/redactor.ts';
import { joinSpans, replaceSpans, type Span } from '../../core/redact/span.ts';
import { credentialsOf } from './run-redactor.ts';

/** Some of a text, or `null` for a break in it, such as the edge of a block or of a cell. */
export type Piece = string | null;

/** Where a reader may see a gap. Only a caller that has marked every gap as a break can rule out the other places. */
export type Gaps = 'at breaks' | 'between any pieces';

/** A span within one piece. A secret that is split begins in one piece and continues in the following ones. */
export interface PieceSpan extends Span {
  continues: boolean;
}

type Finder = Pick<Redactor, 'spans'>;

/** Searches the pieces with `gap` between them, and gives spans of the pieces run together. */
function search(pieces: Piece[], gap: string, finder: Finder): Span[] {
  let [piece, start] = [0, 0];
  const withoutGaps = (position: number): number => {
    while (position > start + (pieces[piece]?.length ?? 0)) start += (pieces[piece++]?.length ?? 0) + gap.length;
    return position - piece * gap.length;
  };
  const spans = joinSpans(finder.spans(pieces.join(gap)));
  return spans.map((span) => ({ start: withoutGaps(span.start), end: withoutGaps(span.end) }));
}

/** The text from each break to the next. */
function betweenBreaks(pieces: Piece[]): string[] {
  const texts = [''];
  for (const piece of pieces) {
    if (piece === null) texts.push('');
    else texts[texts.length - 1] += piece;
  }
  return texts;
}

/**
 * Where secrets stand in the pieces of a text, by piece. The text is searched run together, for a secret that tags or
 * lines have split, and with its gaps, for one that has a space in it or counts only as a whole word.
 */
export function spansByPiece(pieces: Piece[], finder: Finder, gaps?: Gaps): Map<number, PieceSpan[]> {
  const texts = betweenBreaks(pieces);
  const spans = joinSpans([
    ...search(texts, '', finder),
    ...(texts.length > 1 ? search(texts, ' ', finder) : []),
    ...(gaps === 'at breaks' ? [] : search(pieces, ' ', finder)),
  ]);
  const byPiece = new Map<number, PieceSpan[]>();
  let [piece, at] = [0, 0];
  for (const { start, end } of spans) {
    for (let from = start; from < end; ) {
      while (at + (pieces[piece]?.length ?? 0) <= from) at += pieces[piece++]?.length ?? 0;
      const to = Math.min(end, at + (pieces[piece] as string).length);
      if (!byPiece.has(piece)) byPiece.set(piece, []);
      byPiece.get(piece)?.push({ start: from - at, end: to - at, continues: from > start });
      from = to;
    }
  }
  return byPiece;
}

/** The pieces with every secret masked in the piece where it begins. It is the same array if they hold none. */
export function maskPieces<Given extends Piece>(pieces: Given[], finder: Finder, gaps?: Gaps): (Given | string)[] {
  const byPiece = spansByPiece(pieces, finder, gaps);
  if (byPiece.size === 0) return pieces;
  return pieces.map((piece, at) => {
    const spans = byPiece.get(at);
    return spans && piece ? replaceSpans(piece, spans, ({ continues }) => (continues ? '' : MASK)) : piece;
  });
}

/** The masked lines of a text, in which a long secret may have been wrapped. */
export function maskLines(text: string, redactor: Redactor): string[] {
  const found = credentialsOf(redactor)?.learn(text) ?? [];
  const lines = maskPieces(text.split(/\r\n?|\n/), redactor);
  // There may be more of them than are remembered.
  return found.length > 0 ? redactor.text(lines.join('\n')).split('\n') : lines;
}
