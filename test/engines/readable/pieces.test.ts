import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { MASK, Redactor } from '../../../src/core/redact/redactor.ts';
import { maskLines, maskPieces, type Piece, spansByPiece } from '../../../src/engines/readable/pieces.ts';

const SECRET = 'tr0ub4dor&3';
/** Counts only as a whole word. */
const NUMBER = '48151623';
const PHRASE = 'correct horse battery';
const redactor = new Redactor();
for (const secret of [SECRET, NUMBER, PHRASE]) redactor.add(new Secret(secret), 'password');

const gaps = fc.constantFrom(undefined, 'at breaks' as const);
const cuts = fc.array(fc.nat(60));
const texts = fc.array(fc.oneof(fc.constant(SECRET), fc.stringMatching(/^[x-z ]{0,6}$/))).map((all) => all.join(''));

function cut(text: string, places: number[]): string[] {
  const edges = [0, ...places.toSorted((a, b) => a - b)];
  return edges.map((edge, place) => text.slice(edge, edges[place + 1]));
}

test('a text is masked the same however it is cut into pieces', () => {
  fc.assert(
    fc.property(texts, cuts, (text, places) => {
      expect(maskPieces(cut(text, places), redactor).join('')).toBe(text.replaceAll(SECRET, MASK));
    }),
  );
});

test('breaks hide no secret, and stay where they are', () => {
  fc.assert(
    fc.property(texts, cuts, fc.array(fc.boolean()), gaps, (text, places, breaks, where) => {
      const pieces = cut(text, places).flatMap((piece, at): Piece[] => (breaks[at] ? [null, piece] : [piece]));
      const masked = maskPieces(pieces, redactor, where);
      expect(masked.join('')).toBe(text.replaceAll(SECRET, MASK));
      expect(masked.map((piece) => piece === null)).toEqual(pieces.map((piece) => piece === null));
    }),
  );
});

test('a break ends a word and stands for a space, however the text between breaks is cut', () => {
  fc.assert(
    fc.property(fc.constantFrom(NUMBER, PHRASE), fc.array(fc.nat(8)), gaps, (secret, places, where) => {
      const words = secret.split(' ').flatMap((word) => [...cut(word, places), null]);
      expect(maskPieces(['12', null, ...words, '34'], redactor, where).join('')).toBe(`12${MASK}34`);
    }),
  );
});

test('any piece may be a word of its own, unless every gap is marked', () => {
  const pieces = ['PIN', NUMBER];
  expect(maskPieces(pieces, redactor)).toEqual(['PIN', MASK]);
  expect(maskPieces(pieces, redactor, 'at breaks')).toBe(pieces);
});

test('a secret is masked in the line where it begins', () => {
  const text = 'a tr0ub\r\n4dor&3 b correct\nhorse battery c';
  expect(maskLines(text, redactor)).toEqual([`a ${MASK}`, ` b ${MASK}`, ' c']);
});

test('a finder may give its spans in any order', () => {
  const finder = {
    spans: (text: string) => [...'ca'].map((c) => ({ start: text.indexOf(c), end: text.indexOf(c) + 1 })),
  };
  expect([...spansByPiece(['a', 'b', null, 'c'], finder).keys()]).toEqual([0, 3]);
});
