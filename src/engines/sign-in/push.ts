import type { Redactor } from '../../core/redact/redactor.ts';
import { plain } from '../walls/words.ts';
import {
  CHECK_PHONE,
  DENIED,
  NOT_A_PUSH,
  OF_NUMBER,
  OF_SIGN_IN,
  PUSH_SENT,
  SUPPOSING,
  TIMED_OUT,
} from './push-words.ts';
import type { Sight } from './sight.ts';
import type { Push } from './task.ts';

/** No time, date, amount, or part of a longer number. */
const DIGITS = '(\\d{1,6})(?![\\w%]|[-:.,/ ]\\d| ?(?:sec|sek|seg|min|s\\b|digit)|-digit)';
const NAMED_NUMBER = new RegExp(
  `\\b(?:tap|select|choose|pick|press|enter|type|match(?:es)?|(?<!phone |mobile |step )number|zahl|nummer|numero|nombre|code)(?: (?:is|shown|below|on|in|to match|your|the|phone|app|device))*:? ["“]?${DIGITS}`,
);
const UNIT = /^(?:s|secs?|seconds?|sekunden|segundos|secondes|min\w*)\b/;

/** The notification that a page waits for, if it does. */
export function pushAwaitedBy(sight: Sight, redactor: Redactor): Push | undefined {
  const lines = statements(sight);
  const isSent = (line: string): boolean => PUSH_SENT.test(line) && !NOT_A_PUSH.test(line);
  const pointsToPhone =
    !sight.form && lines.some((line) => CHECK_PHONE.test(line)) && !NOT_A_PUSH.test(lines.join(' '));
  if (!pointsToPhone && !lines.some(isSent)) return undefined;
  const number = numberToMatch(lines);
  // A page may echo a PIN or a code (promise 1).
  return { state: 'waiting', number: number && redactor.text(number) === number ? number : undefined };
}

/** How a notification ended, if the page says that it did. It may go on showing its instructions. */
export function endOfPush(sight: Sight): Push | undefined {
  const lines = statements(sight);
  if (lines.length > 1 && !lines.some((line) => OF_SIGN_IN.test(line))) return undefined;
  const said = lines.flatMap((line) => line.split(/(?<=[.!?]) /)).filter((sentence) => !SUPPOSING.test(sentence));
  if (said.some((sentence) => TIMED_OUT.test(sentence))) return { state: 'timed_out' };
  return said.some((sentence) => DENIED.test(sentence)) ? { state: 'denied' } : undefined;
}

/**
 * The number that a sentence names, or else the only one that stands alone where one is spoken of. A wrong one would have the owner fail
 * the sign-in, so a doubtful one is none.
 *
 * @param lines In plain form.
 */
export function numberToMatch(lines: string[]): string | undefined {
  const named = lines.flatMap((line) => NAMED_NUMBER.exec(line)?.[1] ?? []);
  // Some pages give each digit a box.
  const joined = lines
    .join('\n')
    .replace(/(?<=^\d)\n(?=\d$)/gm, '')
    .split('\n');
  const alone = joined
    .filter((line, index) => /^\d(?: ?\d){0,5}$/.test(line) && !UNIT.test(joined[index + 1] ?? ''))
    .map((line) => line.replaceAll(' ', ''));
  const [number, other] = new Set(named.length > 0 || !lines.some((line) => OF_NUMBER.test(line)) ? named : alone);
  return other === undefined ? number : undefined;
}

/** What a page says, without the ways that it only offers. */
function statements({ lines, controls }: Sight): string[] {
  const offers = controls.filter(({ purpose }) => purpose === 'use_push' || purpose === 'use_code');
  return lines
    .map(({ text }) => plain(text))
    .filter((line) => /^[\d ]+$/.test(line) || !offers.some(({ words }) => words.includes(line)));
}
