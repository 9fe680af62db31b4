import { MASK, type Redactor } from '../../../core/redact/redactor.ts';

const WEB_ADDRESS = /^https?:\/\/\S+$/;

/** Masks a named value, such as a property or a cell under its header. */
export function maskValue(name: string, value: string, redactor: Redactor): string {
  return WEB_ADDRESS.test(value) ? redactor.url(value) : redactor.field(name, value);
}

/** Masks pieces that read as one text, so that a secret is caught even when it runs over several of them. */
export function maskPieces(pieces: string[], redactor: Redactor): string[] {
  const spans = redactor.spans(pieces.join(''));
  if (spans.length === 0) return pieces;
  let next = 0;
  let offset = 0;
  return pieces.map((piece) => {
    let masked = '';
    let from = 0;
    for (let span = spans[next]; span && span.start < offset + piece.length; span = spans[++next]) {
      if (span.start >= offset) masked += piece.slice(from, span.start - offset) + MASK;
      from = span.end - offset;
      if (from > piece.length) break;
    }
    offset += piece.length;
    return masked + piece.slice(from);
  });
}

/** Masks text in which a long secret may have been wrapped over lines. */
export function maskLines(text: string, redactor: Redactor): string[] {
  return maskPieces(redactor.text(text).split(/\r\n?|\n/), redactor);
}
