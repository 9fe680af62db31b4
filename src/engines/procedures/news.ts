// What a page says after a write, and did not before.
import type { Block } from '../readable/document.ts';
import { oneLine } from '../readable/escape.ts';
import { partsOf, withParts } from '../readable/parts.ts';
import type { Notice } from '../view/outline.ts';
import type { PageSnapshot } from '../view/snapshot.ts';

const REFS = /\]\(e\d+/g;
const COMPLAINT =
  /\b(?:error|fail(?:ed|ure)|(?:could|can) ?(?:not|n['’]t)|can['’]t|unable to|invalid|not (?:allowed|saved|permitted)|denied|went wrong|fehler|fehlgeschlagen|erreur)\b/i;
/** A count of none, and no digit of another number. */
export const ZERO = /(?<![\d.,:])0(?![.,:]?\d)/;
const LONGEST_REMARK = 200;
/** More new texts are a list that has moved on, with whatever its records say. */
const FEW_TEXTS = 8;

export function textsIn(snapshot: PageSnapshot | undefined): string[] {
  return snapshot?.frames.flatMap(({ pieces }) => pieces.map(oneLine).filter(Boolean)) ?? [];
}

export function withAnyNumbers(text: string): string {
  return oneLine(text)
    .toLowerCase()
    .replace(/\d+(?:[.,:]\d+)*/g, '0');
}

export function newTexts(before: PageSnapshot | undefined, after: PageSnapshot | undefined): string[] {
  const counts = new Map<string, number>();
  for (const text of textsIn(before)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return textsIn(after).filter((text) => {
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count <= 0;
  });
}

/** What a page says after a write that may mean that it was refused. `isSure` unless only its role says so. */
export function alarmsIn(
  before: PageSnapshot | undefined,
  after: PageSnapshot | undefined,
  values: string[],
): { text: string; isSure: boolean }[] {
  const complains = (text: string): boolean =>
    COMPLAINT.test(values.reduce((rest, value) => (COMPLAINT.test(value) ? rest.replaceAll(value, '') : rest), text));
  const marked = newNotices(before, after).flatMap(({ text, tone }) => {
    const isSure = tone === 'error' || complains(text);
    return isSure || tone === 'alert' ? { text, isSure } : [];
  });
  const worded = remarksIn(before, after).filter(complains);
  return [...marked, ...worded.map((text) => ({ text, isSure: true }))];
}

export function newNotices(before: PageSnapshot | undefined, after: PageSnapshot | undefined): Notice[] {
  const keyOf = ({ text, serial }: Notice): string => `${serial} ${text}`;
  const had = new Set(before?.notices.map(keyOf));
  return after?.notices.filter((notice) => !had.has(keyOf(notice))) ?? [];
}

/** The few short lines that are new on the same page. On another page, they may be anyone's. */
export function remarksIn(before: PageSnapshot | undefined, after: PageSnapshot | undefined): string[] {
  const placeOf = (snapshot?: PageSnapshot): string | undefined => snapshot?.page.split(' ')[1];
  const fresh = placeOf(before) === placeOf(after) ? newTexts(before, after) : [];
  return fresh.length <= FEW_TEXTS ? fresh.filter(({ length }) => length <= LONGEST_REMARK) : [];
}

/** The new texts that only a success would bring: no button's name, and no line that was there with other numbers. */
export function ownNews(before: PageSnapshot | undefined, after: PageSnapshot | undefined): string[] {
  const names = after?.frames.flatMap(({ controls }) => controls.map(({ name }) => name)) ?? [];
  const usual = new Set([...textsIn(before), ...names].map(withAnyNumbers));
  return newTexts(before, after).filter((text) => !usual.has(withAnyNumbers(text)));
}

export function newBlocks(before: Block[], after: Block[]): Block[] {
  const had = new Set(Array.from(partsOf(before), ({ text }) => text.replace(REFS, '')));
  return after.flatMap((block) => {
    const texts = Array.from(partsOf([block]), ({ text }) => text).filter((text) => !had.has(text.replace(REFS, '')));
    return texts.length > 0 ? withParts(block, texts) : [];
  });
}

/** Refs differ from run to run. */
export function withoutRefs(blocks: Block[]): Block[] {
  return JSON.parse(JSON.stringify(blocks).replace(/\]\(e\d+ ?/g, ']('));
}
