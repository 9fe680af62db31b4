import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chatText, split } from '../../src/server/channels/chat-text.ts';
import { readText } from '../../src/server/channels/slack.ts';

test('Markdown becomes the markup of chats, and loses no words', () => {
  const markdown =
    '# Orders\n\n1. *one*\n   - `a_b`\n2. ~~two~~\n\n| Id | Sum |\n|-|-|\n| 7 | 12 |\n\n> said\n\nSee https://example.com/a_b and [this][1].\n\n[1]: https://example.com/c';
  expect(chatText(markdown)).toEqual([
    '*Orders*\n\n1. _one_\n   • `a_b`\n2. ~two~\n\n```\nId | Sum\n---|----\n7  | 12\n```\n\n> said\n\nSee https://example.com/a_b and this.\n\n1: https://example.com/c',
  ]);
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
