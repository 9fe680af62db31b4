// How a page says that it took a write, in a form that holds for other records too.
import { matches } from '../../core/policy/paths.ts';
import type { PageSnapshot } from '../view/snapshot.ts';
import { newNotices, newTexts, ownNews, remarksIn, textsIn, ZERO } from './news.ts';
import { filled, generalised, type Values } from './templates.ts';

type Page = PageSnapshot | undefined;

/** In a confirmation it stands for any text. */
const ANY_TEXT = '…';

/** What is new in a box for successes or an `alert()`. */
export function markedConfirmations(before: Page, after: Page, values: Values): string[] {
  return newNotices(before, after).flatMap(({ text, tone, serial }) =>
    tone === 'success' || serial ? templateOf(text, before, values) : [],
  );
}

/** The line by which alone a page differs, as by a message without markup. */
export function addedLine(before: Page, after: Page, values: Values): string[] {
  const [line, ...others] = remarksIn(before, after);
  if (!line || others.length > 0 || !ownNews(before, after).includes(line) || newTexts(after, before).length > 0)
    return [];
  // One that has an argument may be the new record itself, of which nothing else need be the same again.
  const named = Object.keys(values).find((name) => lettersOf(line).includes(lettersOf(values[name] ?? '') || ' '));
  return [named ? `${ANY_TEXT}{{${named}}}${ANY_TEXT}` : templateOf(line, before, values)];
}

/** Whether a page has a new box for successes, or says one of these anew. */
export function confirms(before: Page, after: PageSnapshot, usual: string[], values: Values): boolean {
  const wanted = usual.map((template) => template.split(ANY_TEXT).map((part) => filled(part, values)));
  // "0 rows affected" comes in such a box too.
  const countsSome = (text: string): boolean => !ZERO.test(text) || wanted.flat().some((part) => ZERO.test(part));
  const fresh = newNotices(before, after);
  if (fresh.some(({ text, tone }) => tone === 'success' && countsSome(text))) return true;
  // The message of an earlier step may still stand, with the same words.
  const notices = [...fresh, ...after.notices.filter(({ tone }) => tone === 'success')];
  const said = [...notices.map(({ text }) => text), ...newTexts(before, after)];
  return said.some((text) => wanted.some((parts) => matches(parts.map(lettersOf).join('*'), lettersOf(text))));
}

/** What it quotes of the page, such as the record's name, is left open. */
function templateOf(text: string, before: Page, values: Values): string {
  const general = generalised(text, values, 'i');
  const quoted = textsIn(before).filter((each) => each !== general && general.includes(each));
  return generalised(general, Object.fromEntries(quoted.entries())).replace(/\{\{\d+\}\}/g, ANY_TEXT);
}

/** Without case, accents, spaces and signs, as in a slug, and with one digit for any number but 0. */
function lettersOf(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\d+(?:[.,:]\d+)*/g, (number) => (number === '0' ? '0' : '1'))
    .replace(/[^\p{L}\d]/gu, '');
}
