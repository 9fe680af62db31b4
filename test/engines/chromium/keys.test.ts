import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseChord } from '../../../src/engines/chromium/keys.ts';

test.each([
  ['enter', [], 'Enter', 13],
  ['Space', [], ' ', 32],
  ['ctrl+shift+k', ['Control', 'Shift'], 'K', 75],
  ['Control++', ['Control'], '+', 187],
  ['F5', [], 'F5', 116],
])('reads %s', (chord, modifiers, key, windowsVirtualKeyCode) => {
  expect(parseChord(chord)).toMatchObject({ modifiers, key: { key, windowsVirtualKeyCode } });
});

test('any character is a key that types itself', () => {
  const characters = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }).filter((text) => text !== '\n');
  fc.assert(fc.property(characters, (text) => parseChord(text).key.text === text));
});

test.each(['', 'Hyper+a', 'constructor', 'Control+', 'two words'])('refuses "%s"', (chord) => {
  expect(() => parseChord(chord)).toThrow(/not a key/);
});
