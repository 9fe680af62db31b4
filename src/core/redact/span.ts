/** A stretch of text, in UTF-16 units; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** Sorts spans and joins those that overlap. */
export function joinSpans(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** The text with something else in the place of each span. The spans are in order and do not overlap. */
export function replaceSpans<Each extends Span>(text: string, spans: Each[], by: (span: Each) => string): string {
  let result = '';
  let from = 0;
  for (const span of spans) {
    result += text.slice(from, span.start) + by(span);
    from = span.end;
  }
  return result + text.slice(from);
}
