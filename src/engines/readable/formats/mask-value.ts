import type { ReadInput } from '../document.ts';
import { resolve } from '../html/links.ts';
import { followable, maskHref } from '../run-redactor.ts';

/** The file that a value is in. */
export type Source = Pick<ReadInput, 'url' | 'redactor'>;

const WEB_ADDRESS = /^https?:\/\/\S+$/;
/** A token in base64 may start with a slash too, and then has no second one, no query and no parameter of a path. */
const RELATIVE_ADDRESS = /^(?:\/[^\s/?;]*[/?;]|\?)\S+$/;

/** Masks a named value, such as a property or a cell under its header. An address can still be followed. */
export function maskValue(name: string, value: string, { url, redactor }: Source): string {
  const bare = value.trim();
  if (WEB_ADDRESS.test(bare)) return value.replace(bare, () => redactor.url(bare));
  const field = redactor.field(name, value);
  if (!RELATIVE_ADDRESS.test(value) || !/^[/?]/.test(field)) return field;
  const masked = maskHref(redactor, value);
  if (masked === value) return field;
  const base = resolve(url, undefined);
  // A query alone is no address to a tool, so it gets the file's path.
  const path = value.startsWith('?') && base ? maskHref(redactor, base.pathname) : '';
  return followable(redactor, path + masked, resolve(value, base));
}
