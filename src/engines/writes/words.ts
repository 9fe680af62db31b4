const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** These say that something is destroyed wherever they stand. */
export const DESTROYS = setOf(`delete del destroy remove purge erase wipe expunge truncate revoke unsubscribe deactivate
  uninstall terminate loeschen löschen entfernen supprimer eliminar borrar excluir verwijderen`);

/** These name a folder or a list as often as a deed. */
export const DEEDS_OR_PLACES = setOf('trash archive spam block lock flag like star vote pin refund transfer');

/** These change something when they are said of a record. */
export const CHANGES = setOf(`cancel approve reject accept decline deny enable disable activate toggle mark reset clear
  empty drop discard dismiss publish unpublish close reopen restore revert untrash unarchive ban unban suspend unblock
  unlock follow unfollow unlike unstar upvote downvote unpin restart reboot shutdown kill pause resume regenerate rotate
  save autosave set send resend unassign unlink disconnect void markread`);

/** A GET of these shows a form, and anything else does the deed. */
const SUBMITS =
  setOf(`create add insert update upsert edit modify change put patch write store upload import submit move
  rename copy merge assign invite pay charge buy purchase confirm generate mutate mutation increment seen viewed`);

const READS =
  setOf(`get list search find fetch load read query show view count lookup browse filter suggest autocomplete
  describe poll select`);

/** `update_ui` and `update-component` redraw. */
const DRAWN = setOf('ui view component grid panel screen display');

/** A field with one of these in its name chooses what is shown. */
const SEARCHES = setOf(
  'q query search keyword keywords filter filters where sort sorting orderby pagination facet facets',
);
const PAGES = setOf('page offset limit cursor skip take');
/** These do so only among themselves: `order_by`, but not `order_note` or `first_name`. */
const ARRANGES = setOf(`s term terms order dir direction start end length after before size per first last from to since
  until range fields columns group tab by num number index date token count`);
/** What holds the arguments of a call. */
const WRAPS = setOf('params variables args payload data input options body');

const ID = /^(?:\d+|[\da-f]{8}-[\da-f-]{27}|[\da-f]{12,}|[a-z]{1,8}[_-]?\d{3,}[\w-]*|(?=.*\d.*\d)[\w=-]{16,})$/i;
const LONGEST_NAME = 200;

/** Splits at punctuation and at capitals: `deleteOrder` and `delete_order` are the same two words. */
export function wordsOf(text: string): string[] {
  const spaced = text.slice(0, LONGEST_NAME).replace(/(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1$3 $2$4');
  return spaced.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

/** What the name of an operation says that it does. Its first verb decides, so `getArchive` reads and `markRead` writes. */
export function verbOf(name: string): 'read' | 'write' | undefined {
  const words = wordsOf(name);
  const writesAt = (i: number, word = words[i] ?? ''): boolean =>
    word === 'update'
      ? !DRAWN.has(words[i + 1] ?? '')
      : DESTROYS.has(word) || CHANGES.has(word) || SUBMITS.has(word) || DEEDS_OR_PLACES.has(word);
  const joined = (i: number): boolean => /^(?:and|or)$/.test(words[i - 1] ?? '');
  if (words.some((word, i) => DESTROYS.has(word) || word === 'mutation' || (joined(i) && writesAt(i)))) return 'write';
  const first = words.findIndex((word, i) => READS.has(word) || writesAt(i));
  if (first < 0) return undefined;
  // In `archive.list` the first is a noun, and in `list.add` too.
  const last = words.length - 1;
  if (DEEDS_OR_PLACES.has(words[first] ?? '') && READS.has(words[last] ?? '')) return 'read';
  if (last > first && writesAt(last) && !DEEDS_OR_PLACES.has(words[last] ?? '') && words[first] !== 'get')
    return 'write';
  return writesAt(first) ? 'write' : 'read';
}

/** Whether a field's name is that of a search, a filter, an order or a page. */
export function chooses(name: string): boolean {
  const words = wordsOf(name).filter((word) => !WRAPS.has(word));
  const arranges = (word: string): boolean => PAGES.has(word) || ARRANGES.has(word);
  return words.some((word) => SEARCHES.has(word)) || (words.length > 0 && words.every(arranges));
}

/** Whether fields of these names ask for a list. `from` and `to` alone may as well move money. */
export function asksForList(names: string[]): boolean {
  return names.some((name) => chooses(name) && wordsOf(name).some((word) => SEARCHES.has(word) || PAGES.has(word)));
}

export function isId(segment: string): boolean {
  return ID.test(segment.slice(0, LONGEST_NAME)) || segment.includes('@');
}

/** Decoded, and without path parameters such as `;jsessionid=`. */
export function segmentsOf(path: string): string[] {
  return path
    .split('/')
    .map((segment) => new URLSearchParams(`s=${segment.replace(/;.*/s, '').replaceAll('&', '%26')}`).get('s') ?? '')
    .filter(Boolean);
}

/** A script, a style sheet, a picture or a font, by the name of its file. */
export function isStaticFile({ pathname }: URL): boolean {
  return /\.(?:m?js|css|map|wasm|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf|mp[34]|webm)$/i.test(pathname);
}
