import { createHash } from 'node:crypto';
import { type Read, tokensIn } from './wire.ts';

const LEAST_TOKENS = 1024;
const LOOK_BACK = 20;
const INCREMENT = 128;

/**
 * A prompt cache. Anthropic's stores a prefix only at a breakpoint, and looks for one only in the 20 blocks up to each.
 * The others serve the longest prefix that they have seen, in steps of 128 tokens. Nothing expires.
 */
export function promptCache() {
  const stored = new Set<string>();
  return ({ model, blocks, cachesAtMarks }: Read) => {
    const hash = createHash('sha256').update(model);
    let tokens = 0;
    const prefixes = blocks.map((block, index) => {
      tokens += tokensIn([block]);
      const isSought = !cachesAtMarks || blocks.slice(index, index + LOOK_BACK).some(({ marked }) => marked);
      const isKept = tokens >= LEAST_TOKENS && (!cachesAtMarks || block.marked);
      return { key: hash.update(block.text).copy().digest('hex'), tokens, isSought, isKept };
    });
    const found = prefixes.findLast(({ key, isSought }) => isSought && stored.has(key))?.tokens ?? 0;
    const kept = prefixes.filter(({ isKept }) => isKept);
    for (const { key } of kept) stored.add(key);
    return cachesAtMarks
      ? { cached: found, written: Math.max(0, (kept.at(-1)?.tokens ?? 0) - found) }
      : { cached: found - (found % INCREMENT), written: 0 };
  };
}
