// The redactor passes over anything as short as a PIN, which would corrupt pages. A sign-in's own messages can bear it.
import { MASK } from '../../core/redact/redactor.ts';
import type { SignInTask } from './task.ts';
import type { Line } from './view.ts';

const patterns = new WeakMap<SignInTask, RegExp[]>();

/** From now on this sign-in reads no line that has the text as a word. */
export function keepFromLines(task: SignInTask, text: string): void {
  const escaped = text.trim().replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const pattern = new RegExp(`(?<![a-z\\d])${escaped}(?![a-z\\d])`, 'gi');
  if (escaped) patterns.set(task, [...(patterns.get(task) ?? []), pattern]);
}

export function maskShortSecrets(lines: Line[], task: SignInTask): Line[] {
  const known = patterns.get(task);
  const mask = (text: string): string => known?.reduce((rest, pattern) => rest.replace(pattern, MASK), text) ?? text;
  return known ? lines.map((line) => ({ ...line, text: mask(line.text) })) : lines;
}
