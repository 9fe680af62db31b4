/** Each with the hue at which the next begins. */
const HUES = Object.entries({
  red: 18,
  orange: 45,
  yellow: 70,
  green: 165,
  cyan: 195,
  blue: 260,
  purple: 290,
  magenta: 340,
});

/** The everyday word for a computed colour, or '' for one that cannot be seen. */
export function colourWord(colour: string): string {
  const [red = 0, green = 0, blue = 0, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  if (!colour.startsWith('rgb') || alpha === 0) return '';
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (most - least < 16) return most < 60 ? 'black' : least > 225 ? 'white' : 'grey';
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  const word = HUES.find(([, end]) => hue < end)?.[0] ?? 'red';
  if (word === 'magenta' && most < 160) return 'purple';
  if (word === 'yellow' && most < 160) return 'olive';
  return word === 'red' && least > 150 ? 'pink' : word;
}
