import type { KeyporterError } from '../../contract/errors.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { joinSpans, replaceSpans, type Span } from '../../core/redact/span.ts';
import { actionFailed } from '../chromium/failures.ts';
import { spansByPiece } from '../readable/pieces.ts';
import { firstFew } from './control-text.ts';

const LINES_NAMED = 10;
/** Stands for each character of a secret. No passage may hold it. */
const HIDDEN = '\0';

/** Look-alike quotes and spaces as people type them. Each sign stays one character, so places hold. */
function plain(text: string): string {
  return text
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[\u00a0\u202f]/g, ' ');
}

/** Also those that run over a line break, as a snapshot finds them. */
function secretsIn(text: string, redactor: Redactor): Span[] {
  const pieces = text.split(/([\n\t])/).map((piece, place) => (place % 2 === 0 ? piece : null));
  const byPiece = spansByPiece(pieces, redactor, 'at breaks');
  let at = 0;
  const broken = pieces.flatMap((piece, place) => {
    const from = at;
    at += piece?.length ?? 1;
    return (byPiece.get(place) ?? []).map(({ start, end }) => ({ start: from + start, end: from + end }));
  });
  return joinSpans([...redactor.spans(text), ...broken]);
}

function placesOf(text: string, passage: string): number[] {
  const places: number[] = [];
  for (
    let at = text.indexOf(passage);
    at >= 0 && places.length <= LINES_NAMED;
    at = text.indexOf(passage, at + passage.length)
  )
    places.push(at);
  return places;
}

function ambiguous(masked: string, places: number[]): KeyporterError {
  const lines = [...new Set(places.slice(0, LINES_NAMED).map((at) => `${masked.slice(0, at).split('\n').length}`))];
  const count = places.length > LINES_NAMED ? `more than ${LINES_NAMED}` : places.length;
  return actionFailed(
    `That passage is there ${count} times (line ${firstFew(lines, LINES_NAMED)}). Give more of the text around it.`,
  );
}

/** Where a passage stands, which must be in one place. Secrets are passed over, so that no answer tests a guess at one. */
export function findPassage(text: string, passage: string, redactor: Redactor, within?: Span): Span {
  const outside = within
    ? [
        { start: 0, end: within.start },
        { start: within.end, end: text.length },
      ]
    : [];
  const masked = replaceSpans(text, joinSpans([...secretsIn(text, redactor), ...outside]), ({ start, end }) =>
    HIDDEN.repeat(end - start),
  );
  const exact = passage.includes(HIDDEN) ? undefined : placesOf(masked, passage);
  const places = exact?.length === 0 ? placesOf(plain(masked), plain(passage)) : (exact ?? []);
  const [start] = places;
  if (start === undefined) {
    const squeezed = (words: string): string => plain(words).replace(/\s+/g, '').toLowerCase();
    const isNear = exact !== undefined && squeezed(masked).includes(squeezed(passage));
    const hint = isNear ? 'It is there with other white space or case' : 'Find it with browser_read';
    throw actionFailed(
      `The text has no such passage. ${hint}, and give it exactly. A masked value cannot be part of it.`,
    );
  }
  if (places.length > 1) throw ambiguous(masked, places);
  return { start, end: start + passage.length };
}

/** Whether each secret in a text is still recognised once a stretch between them has been replaced. */
export function keepsSecrets(text: string, { start, end }: Span, inserted: string, redactor: Redactor): boolean {
  const secrets = secretsIn(text, redactor);
  if (secrets.length === 0) return true;
  const after = secretsIn(text.slice(0, start) + inserted + text.slice(end), redactor);
  return secrets.every((secret) => {
    const shift = secret.start >= end ? inserted.length - (end - start) : 0;
    return after.some((span) => span.start <= secret.start + shift && span.end >= secret.end + shift);
  });
}
