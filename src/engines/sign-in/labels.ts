// Which of a login's fields a form asks for. This file also runs in pages.
import { plain } from '../walls/words.ts';

/** What one field of a form is called. */
export interface Names {
  /** What a person reads, the most telling first. */
  captions: string[];
  /** Its name and id, and whatever else counts only when it is given whole. */
  exact: string[];
}

/** A label without the marks that a form puts around it. */
export function bareLabel(caption: string): string {
  const line = caption.replace(/\s+/g, ' ');
  return line.replace(/\(required\)/i, '').replace(/^[ *＊]+|[ *＊:：]+$/g, '');
}

function wordsIn(label: string): string {
  return plain(bareLabel(label))
    .replace(/'/g, '')
    .replace(/[^\p{L}\p{M}\d]+/gu, ' ')
    .trim();
}

/** Whether two labels differ only in case, accents, spacing and punctuation. */
export function isSameLabel(a: string, b: string): boolean {
  const key = wordsIn(a).replaceAll(' ', '');
  return key !== '' && key === wordsIn(b).replaceAll(' ', '');
}

function isPartOf(label: string, caption: string): boolean {
  const words = wordsIn(label);
  return words.length > 2 && ` ${wordsIn(caption)} `.includes(` ${words} `);
}

const WAYS_TO_MATCH: ((label: string, names: Names) => boolean)[] = [
  (label, { captions }) => label === bareLabel(captions[0] ?? ''),
  (label, { captions }) => isSameLabel(label, captions[0] ?? ''),
  (label, { captions, exact }) => [...captions, ...exact].some((name) => isSameLabel(label, name)),
  (label, { captions }) => captions.some((caption) => isPartOf(label, caption)),
];

/**
 * Gives each field the label that is meant for it, closer matches first. Where a label fits two fields equally well,
 * or two labels one field, there is no match: a value in the wrong place may be a secret given away, and costs an attempt.
 *
 * @example
 * matchLabels([{ captions: ['Company ID: *'], exact: ['c'] }], ['company id']); // ['company id']
 */
export function matchLabels(fields: Names[], labels: readonly string[]): (string | undefined)[] {
  const matched = new Map<Names, string>();
  const settled = new Set<Names | string>();
  for (const fits of WAYS_TO_MATCH) {
    const open = labels.filter((label) => !settled.has(label));
    const pairs = fields
      .filter((field) => !settled.has(field))
      .flatMap((field) => open.filter((label) => fits(label, field)).map((label) => ({ field, label })));
    for (const { field, label } of pairs) {
      if (pairs.filter((other) => other.field === field || other.label === label).length === 1)
        matched.set(field, label);
      settled.add(field).add(label);
    }
  }
  return fields.map((field) => matched.get(field));
}
