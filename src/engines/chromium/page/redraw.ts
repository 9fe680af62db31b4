export interface Redrawn {
  mimeType: string;
  /** Base64. */
  data: string;
  width: number;
  height: number;
  /** Of the image that was given, once it has been turned upright. */
  original: { width: number; height: number };
}

const QUALITIES = [0.9, 0.75, 0.5, 0.3];
const SHRINKING = 0.75;
const JPEG_START = '\xff\xd8';

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ''));
    reader.readAsDataURL(blob);
  });
}

async function encode(canvas: OffscreenCanvas, mostBytes: number, isPhoto: boolean): Promise<Blob | undefined> {
  const png = isPhoto ? undefined : await canvas.convertToBlob();
  if (png && png.size <= mostBytes) return png;
  // JPEG would make black of what is transparent.
  const pen = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  Object.assign(pen, { globalCompositeOperation: 'destination-over', fillStyle: 'white' });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (const quality of QUALITIES) {
    const jpeg = await canvas.convertToBlob({ type: 'image/jpeg', quality });
    if (jpeg.size <= mostBytes) return jpeg;
  }
  return undefined;
}

/** Gives up quality before it gives up pixels. Gives nothing if the image cannot be decoded. */
export async function redraw(base64: string, longestSide: number, mostBytes: number): Promise<Redrawn | undefined> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  const picture = await createImageBitmap(new Blob([bytes])).catch(() => undefined);
  if (!picture) return undefined;
  const original = { width: picture.width, height: picture.height };
  for (let scale = Math.min(1, longestSide / Math.max(picture.width, picture.height)); ; scale *= SHRINKING) {
    const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
    const [width, height] = [scaled(picture.width), scaled(picture.height)];
    const canvas = new OffscreenCanvas(width, height);
    const pen = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
    pen.imageSmoothingQuality = 'high';
    pen.drawImage(picture, 0, 0, width, height);
    const blob = await encode(canvas, mostBytes, text.startsWith(JPEG_START));
    if (blob) return { mimeType: blob.type, data: await base64Of(blob), width, height, original };
  }
}
