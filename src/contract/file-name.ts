/** What file systems allow, in UTF-8. */
const LONGEST_BYTES = 255;
const LONGEST_EXTENSION = 16;
/** Controls, halves of surrogate pairs, and the marks that turn text around, which can disguise an extension. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

/**
 * A name that is one line and no path, whoever chose it. An ordinary name stays as it is.
 *
 * @example plainFileName('../../etc/passwd') // 'passwd'
 */
export function plainFileName(given: string): string {
  const last = given.split(/[/\\]/).findLast((part) => part.trim() !== '') ?? '';
  const name = shortened(last.replace(UNPRINTABLE, '_').trim()).trim();
  return /^\.*$/.test(name) ? 'file' : name;
}

function shortened(name: string): string {
  const encoder = new TextEncoder();
  if (encoder.encode(name).length <= LONGEST_BYTES) return name;
  const dot = name.lastIndexOf('.');
  const extension = dot > 0 && name.length - dot <= LONGEST_EXTENSION ? name.slice(dot) : '';
  const { read } = encoder.encodeInto(name, new Uint8Array(LONGEST_BYTES - encoder.encode(extension).length));
  return name.slice(0, read) + extension;
}

/** A size as people write it. */
export function sizeInWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  const [amount, unit] = bytes < 2 ** 20 ? [bytes / 1024, 'KB'] : [bytes / 2 ** 20, 'MB'];
  return `${Number(amount.toFixed(1))} ${unit}`;
}
