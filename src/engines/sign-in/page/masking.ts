/** Letters of every shape. A font that draws them all alike shows nothing of a text. */
const SAMPLE = 'aW7';
const GLYPH_PX = 24;

/** Whether a field draws dots, by its type or its style. */
export function isMasked(field: HTMLInputElement): boolean {
  if (field.type === 'password') return true;
  return /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'));
}

/** Whether a field would now hide every character of this text. A font of dots is measured, since it may lack some. */
export function hides(field: HTMLInputElement, text = ''): boolean {
  if (isMasked(field)) return true;
  const context = new OffscreenCanvas(2 * GLYPH_PX, 2 * GLYPH_PX).getContext('2d', { willReadFrequently: true });
  if (!context) return false;
  context.font = fontOf(field);
  const draw = (character: string): string => {
    context.clearRect(0, 0, 2 * GLYPH_PX, 2 * GLYPH_PX);
    context.fillText(character, 0, 1.5 * GLYPH_PX);
    return context.getImageData(0, 0, 2 * GLYPH_PX, 2 * GLYPH_PX).data.join();
  };
  const dot = draw('x');
  // A font that is still loading draws nothing, and may give way to a plain one.
  return /[1-9]/.test(dot) && [...new Set(SAMPLE + text.replaceAll(' ', ''))].every((each) => draw(each) === dot);
}

/** A page fetches a font only once there is text to draw in it. */
export async function loadFont(field: HTMLInputElement): Promise<void> {
  await document.fonts.load(fontOf(field), SAMPLE).catch(() => undefined);
}

function fontOf(field: HTMLInputElement): string {
  return `${GLYPH_PX}px ${getComputedStyle(field).fontFamily}`;
}
