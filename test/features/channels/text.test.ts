import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chatText, split } from '../../../src/features/channels/chat-text.ts';
import { readText } from '../../../src/features/channels/slack.ts';

test.each([
  ['## **Open** orders', '*Open orders*'],
  ['1. *one*\n   - `**a**`\n2. ~~two~~ and **three**', '1. _one_\n   • `**a**`\n2. ~two~ and *three*'],
  ['2 * 3 * 4, a*b*c and https://example.com/a_b~~c~~', '2 * 3 * 4, a*b*c and https://example.com/a_b~~c~~'],
  [
    '**[Order](https://example.com/a_(b))** ![chart](https://example.com/c)',
    '*Order (https://example.com/a_(b))* chart',
  ],
  ['Sums:\n| Id | Sum |\n|-|-|\n| 7 | 12 |', 'Sums:\n```\n| Id | Sum |\n|-|-|\n| 7 | 12 |\n```'],
  ['```sh\n# a **comment**\n```', '```\n# a **comment**\n```'],
])('%j in the markup of chats', (markdown, text) => {
  expect(chatText(markdown)).toEqual([text]);
});

test.each(['*a ', 'a* ', '[', '[a](', '[a](()', '> ', '**', '~~a', '`', ' ', '|\n'])(
  'a megabyte of %j is written',
  (piece) => {
    expect(chatText(`x${piece.repeat(1e6 / piece.length)}x`).length).toBeGreaterThan(1);
  },
);

test('no word is lost among the marks', () => {
  const pieces = fc.array(fc.constantFrom('w', '*', '**', '~~', '`', '```', '# ', '- ', '|', '\n', ' '));
  const words = (text: string) => text.split('w').length;
  const markdown = pieces.map((all) => all.join('')).filter((text) => !/```.*w/.test(text));
  fc.assert(fc.property(markdown, (text) => words(chatText(text).join('')) === words(text)));
});

test('code that is cut is closed and opened again', () => {
  const parts = chatText(`\`\`\`\n${'a line of code\n'.repeat(600)}\`\`\``);
  expect(parts).toHaveLength(3);
  for (const part of parts) expect(part).toMatch(/^```\n[^`]+\n```$/);
});

test('parts fit, hold whole characters and lose nothing', () => {
  const run = fc.tuple(fc.constantFrom('a', '😀', 'word ', '\n', 'line\n\n', '語'), fc.nat(3000));
  const squeezed = (text: string) => text.replace(/\s/g, '');
  fc.assert(
    fc.property(fc.array(run, { maxLength: 6 }), (runs) => {
      const text = runs.map(([piece, times]) => piece.repeat(times)).join('');
      const parts = split(text);
      expect(parts.filter((part) => part.length > 4000 || !part.isWellFormed() || !part.trim())).toEqual([]);
      expect(squeezed(parts.join(''))).toBe(squeezed(text));
    }),
  );
});

test.each([
  ['<@UBOT> see <http://example.com|example.com>', 'see example.com', false],
  ['<https://example.com/a?b=1&amp;c=2>', 'https://example.com/a?b=1&c=2', false],
  ['write to <mailto:a@example.com|a@example.com>', 'write to a@example.com', false],
  ['see <https://evil.test|example.com>', 'see example.com (https://evil.test)', true],
])("Slack's %s", (given, text, forwarded) => {
  expect(readText(given)).toEqual({ text, forwarded });
});

test('whatever a person types comes out of Slack as it went in', () => {
  const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  fc.assert(fc.property(fc.string(), (text) => readText(escaped(text)).text === text.trim()));
});
