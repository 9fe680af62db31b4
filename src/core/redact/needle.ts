import { escapeLayers } from './escapes.ts';
import type { Span } from './span.ts';

/** Nothing shorter is looked for in prose. */
export const SHORTEST_NEEDLE = 6;
/** From this length a match is no accident, even inside a longer word or number. */
const UNMISTAKABLE = 9;
/** The base64 and hex of anything shorter turn up by chance. */
const SHORTEST_ENCODED = 5;

/** One spelling of a secret. */
export interface Needle {
  text: string;
  form: 'anywhere' | 'word' | 'hex' | 'base64';
  /** Base64 only: whether the character before, and the one after, hold some of the secret's bits. */
  shares?: [before: boolean, after: boolean];
}

/** The characters that the bytes alone decide, when `offset` other bytes of their group of three come first. */
function base64Needle(bytes: Buffer, offset: number): Needle {
  const bits = (offset + bytes.length) * 8;
  const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
  const text = encoded.slice(Math.ceil((offset * 8) / 6), Math.floor(bits / 6));
  return { text, form: 'base64', shares: [offset > 0, bits % 6 > 0] };
}

/** What is left of a secret that a page echoed without escaping it, once a parser has taken part of it for tags. */
function withoutTags(secret: string): string[] {
  if (!secret.includes('<')) return [];
  return [secret.replace(/<[a-z/!?][^>]*(?:>|$)/gi, ''), ...secret.split(/<[a-z/!?][^>]*(?:>|$)/i)];
}

/** Whether masking a password in prose would corrupt ordinary text, and so give the password away. */
export function isMaskedByFieldOnly(secret: string): boolean {
  return secret.length < SHORTEST_NEEDLE || /^(?:password|passwort|secret)$/i.test(secret);
}

function plainNeedles(secret: string): Needle[] {
  // A secret may itself hold something like `%41`, which is undone with the page's escapes. A download's name has `_`.
  const spellings = [secret, ...withoutTags(secret), secret.replace(/[:*?"<>|/\\~]/g, '_')].flatMap(escapeLayers);
  return [...new Set([...spellings, ...spellings.map((text) => text.trim().replace(/\s+/g, ' '))])]
    .filter((text) => !isMaskedByFieldOnly(text) && text.trim() !== '')
    .map((text) => ({ text, form: isMistakable(text) ? 'word' : 'anywhere' }));
}

function isMistakable(text: string): boolean {
  return text.length < UNMISTAKABLE && /^(?:\d+|\p{L}+|\w+=\w+)$/u.test(text);
}

/** Every spelling of a secret to look for once a page's escapes are undone. */
export function needlesFor(secret: string): Needle[] {
  const bytes = Buffer.from(secret);
  if (bytes.length < SHORTEST_ENCODED) return [];
  const base64 = [0, 1, 2].map((offset) => base64Needle(bytes, offset));
  return [...plainNeedles(secret), ...base64, { text: bytes.toString('hex'), form: 'hex' }];
}

/** Maps the characters that encodings swap (space and `+` in forms, `+/` and `-_` in base64) to one of them. */
export const SWAPS = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  return /[\s+-]/.test(character) ? 0x20 : character === '_' ? 0x2f : code;
});

function spelledAt(text: string, start: number, needle: Needle): boolean {
  const caseBit = needle.form === 'hex' ? 0x20 : 0;
  // Backwards, because tokens of one site tend to share their beginning.
  for (let index = needle.text.length - 1; index >= 0; index--) {
    const found = text.charCodeAt(start + index) | caseBit;
    const wanted = needle.text.charCodeAt(index);
    if (found !== wanted && (found > 255 || SWAPS[found] !== SWAPS[wanted])) return false;
  }
  return true;
}

const WORD_CHARACTER = /[a-z\d]/i;
const BASE64_CHARACTER = /[\w+/-]/;

/** The span to mask if the needle stands at `start`. */
export function matchAt(text: string, start: number, needle: Needle): Span | undefined {
  let end = start + needle.text.length;
  if (start < 0 || end > text.length || !spelledAt(text, start, needle)) return undefined;
  const before = text.charAt(start - 1);
  const after = text.charAt(end);
  if (needle.form === 'word' && WORD_CHARACTER.test(before + after)) return undefined;
  if (!needle.shares) return { start, end };
  if (needle.shares[1] && BASE64_CHARACTER.test(after)) {
    end += text.startsWith('==', end + 1) ? 3 : text[end + 1] === '=' ? 2 : 1;
  }
  return { start: needle.shares[0] && BASE64_CHARACTER.test(before) ? start - 1 : start, end };
}
