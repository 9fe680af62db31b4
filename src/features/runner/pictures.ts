import { type CallResult, type History, readAndUnread } from './history.ts';
import type { Model } from './providers/model.ts';

/** The least that any of the providers takes. Sizes are those of the base64. */
const MOST = { bytes: 5 * 2 ** 20, pixels: 8000, pictures: 20, bytesInAll: 15 * 2 ** 20 };
const MEDIA_TYPES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  webp: 'image/webp',
  gif: 'image/gif',
};
const NO_VISION = 'you cannot be shown pictures. Read the text of the page instead';

/** Takes out the pictures that would have the whole request refused, and tells the model why. */
export async function fitPictures(history: History, model: Model): Promise<void> {
  const [read, unread] = readAndUnread(history);
  for (const result of unread.filter(({ image }) => image)) {
    const fault = model.takesPictures ? await judgePicture(result, model) : NO_VISION;
    if (fault) withhold(result, fault);
  }
  let bytes = 0;
  const pictured = [...read, ...unread].filter(({ image }) => image).reverse();
  for (const [newer, result] of pictured.entries()) {
    bytes += result.image?.data.length ?? 0;
    if (newer >= MOST.pictures || bytes > MOST.bytesInAll) withhold(result, 'there are too many at once');
  }
}

/** For a provider that has refused one. Says whether there were any. */
export function withholdPictures(history: History): boolean {
  const pictured = readAndUnread(history)
    .flat()
    .filter(({ image }) => image);
  for (const result of pictured) withhold(result, 'your provider refused it. Read the text of the page instead');
  return pictured.length > 0;
}

/** A picture is not stored between turns. */
export function withoutPicture(result: CallResult): CallResult {
  const copy = { ...result };
  if (copy.image) withhold(copy, 'it is from an earlier turn. Call again if you still need it');
  return copy;
}

/** Also gives the picture its true type, since a provider refuses one that is named wrongly. */
async function judgePicture(result: CallResult, { dialects: [dialect] }: Model): Promise<string | undefined> {
  const { data = '' } = result.image ?? {};
  if (data.length > MOST.bytes) return `it is over ${MOST.bytes >> 20} MB as base64`;
  const { type = '', width = 0, height = 0 } = await measure(data).catch(() => ({ type: '', width: 0, height: 0 }));
  const mimeType = MEDIA_TYPES[type];
  if (!mimeType || (type === 'gif' && ['gemini', 'ollama'].includes(dialect))) return 'you cannot read its format';
  if (Math.max(width, height) > MOST.pixels) return `it is over ${MOST.pixels} pixels long`;
  result.image = { mimeType, data };
  return undefined;
}

async function measure(data: string): Promise<{ type?: string; width?: number; height?: number }> {
  const bytes = Buffer.from(data, 'base64');
  // The package reads many other formats, which a site's bytes need not reach.
  if (!/^(?:\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP)/s.test(bytes.toString('latin1', 0, 12))) return {};
  return (await import('image-meta')).imageMeta(bytes);
}

function withhold(result: CallResult, why: string): void {
  Object.assign(result, { image: undefined, text: `${result.text}\n[The picture is not shown: ${why}.]` });
}
