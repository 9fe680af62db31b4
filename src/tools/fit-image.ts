import pLimit from 'p-limit';
import type { ToolResult } from '../contract/api/tools.ts';
import { asRefusal, KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { BrowserPool } from '../engines/chromium/pool.ts';
import { redraw } from '../engines/chromium/redraw.ts';

type Image = NonNullable<ToolResult['image']>;

/** Each takes four bytes once it is decoded, however small the file. */
const MOST_PIXELS = 120e6;
/** What every provider takes. Gemini takes no GIF, and OpenAI none that moves. */
const TAKEN = new Set(['image/png', 'image/jpeg', 'image/webp']);

const fewAtATime = pLimit(2);

/**
 * Keeps a result's image within what clients and model providers take. One that they refuse stays in the conversation,
 * and fails every later request of it. A screenshot always keeps its size, which `at` counts in.
 */
export async function withFittingImage<Result extends ToolResult>(pool: BrowserPool, result: Result): Promise<Result> {
  if (!result.image) return result;
  const fitted = await fit(pool, result.image).catch(asRefusal);
  if (fitted instanceof KeyporterError)
    throw new KeyporterError(fitted.code, `The image cannot be shown. ${fitted.message}\n${result.text}`);
  return { ...result, text: [result.text, ...fitted.notes].join('\n'), image: fitted.image };
}

async function fit(pool: BrowserPool, image: Image): Promise<{ image: Image; notes: string[] }> {
  const bytes = Buffer.from(image.data, 'base64');
  const { width, height, type, animated } = await measure(bytes);
  const mimeType = `image/${type === 'jpg' ? 'jpeg' : type}`;
  const isSmall = bytes.length <= LIMITS.imageBytes && Math.max(width, height) <= LIMITS.imageSide;
  if (isSmall && TAKEN.has(mimeType) && !animated) return { image: { ...image, mimeType }, notes: [] };
  if (width * height > MOST_PIXELS) {
    const detail = `It has ${width} by ${height} pixels, and the limit is ${MOST_PIXELS / 1e6} million. Ask for a smaller one.`;
    throw new KeyporterError('response_too_large', detail);
  }
  const drawn = await fewAtATime(() => redraw(pool, image.data));
  if (!drawn) throw damaged();
  const { original } = drawn;
  const notes = animated ? ['It moves, and this is its first frame.'] : [];
  if (drawn.width !== original.width || drawn.height !== original.height)
    notes.push(
      `It is scaled from ${original.width} by ${original.height} pixels to ${drawn.width} by ${drawn.height}.`,
    );
  return { image: { mimeType: drawn.mimeType, data: drawn.data }, notes };
}

async function measure(bytes: Buffer): Promise<import('image-meta').ImageMeta> {
  const { imageMeta } = await import('image-meta');
  try {
    const meta = imageMeta(bytes);
    if (meta.width > 0 && meta.height > 0) return meta;
  } catch {
    // Its message says no more than ours.
  }
  throw damaged();
}

function damaged(): KeyporterError {
  return new KeyporterError('unreadable_content', 'It is damaged or cut short. Look for another copy.');
}
