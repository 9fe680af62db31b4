/** A whole number from 0 up to, but not including, `below`. */
export type Random = (below: number) => number;

/** Syntax of the formats under test, and values at their edges. Each character is one byte. */
const PIECES = [
  ...'<>/\\"\'`&;:,=%#?@*.[]{}()|$^-+ \t\r\n\0',
  ...['\r\n', '\xef\xbb\xbf', '\xff\xfe', '\xc3', '\xc2\xa0', '\xe2\x80\x8b', '\xf0\x9f\x94\x91', '\xed\xa0\x80'],
  ...['null', 'true', '[]', '{}', '""', '-1', '0', '1e999', '99999999999999999999', '__proto__', 'constructor'],
  ...['%2e', '%00', '%', '\\u', '\\ud800', '\\x', '&#', '&#x110000;', '&amp;', '..', '://', 'xn--', '[::1]', ':65536'],
  ...[
    '<!--',
    '<![CDATA[',
    '<a href=',
    '<div>',
    '</div>',
    '<table>',
    '<td rowspan=0 colspan=999>',
    '<li>',
    '<b>',
    '<svg>',
  ],
  ...['<h1>', '<form>', '<div class=sidebar>', '<p>$1</p>', '<select>', '<pre>', '- ', '? ', '!!', '&a ', '=?utf-8?q?'],
];
const MOST_CHANGES = 4;
/** A run of this many bytes takes seconds where the cost is quadratic, and no time where it is linear. */
const LONGEST_RUN = 100_000;

/** The same numbers for the same seed. */
export function seeded(seed: number): Random {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

export function pick<T>(items: readonly T[], random: Random): T {
  return items[random(items.length)] as T;
}

/** Makes a few changes to bytes that are held as Latin-1 text: pieces put in, cut out, swapped or much repeated. */
export function mutate(original: string, random: Random): string {
  let text = original;
  for (let changes = 1 + random(MOST_CHANGES); changes > 0; changes--) {
    const start = random(text.length + 1);
    const span = text.slice(start, start + 1 + random(random(2) ? 4 : 60));
    const [before, after] = [text.slice(0, start), text.slice(start + span.length)];
    const piece = pick(PIECES, random);
    const run = (unit: string): string => unit.repeat(random(8) ? random(40) : LONGEST_RUN / (unit.length + 1));
    const ways = [
      () => before + piece + span + after,
      () => before + piece + after,
      () => before + after,
      () => before + String.fromCharCode(random(256)) + span.slice(1) + after,
      () => before + run(span) + after,
      () => before + run(piece) + span + after,
      () => before + (span + after).replace(/"[^"]*"|\w+/, () => piece),
      () => (random(4) ? before + after + span : before),
    ];
    text = pick(ways, random)();
  }
  return text;
}
