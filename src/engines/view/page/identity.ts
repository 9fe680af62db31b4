import {
  holdsAnother,
  lostPieces,
  type RecordReading,
  readsTheSame,
  titleOf,
  wasEdited,
} from '../../meaning/records.ts';
import { isCodeEditor } from './code-editors.ts';
import { deepClosest, deepParent } from './deep.ts';
import { perTask } from './per-task.ts';
import { headingOver, isAlike, ROW, readRecord, rowOf, textAround, textsOf, wordsOf } from './records.ts';

const FIELD = 'input, select, textarea, [contenteditable], [role=combobox], body';
const PRESSED_INPUT = 'input:is([type=submit], [type=button], [type=radio], [type=checkbox])';
const NAVIGATION = 'nav, [role=navigation], [role=search], search';
const BAR = `${NAVIGATION}, header, footer, aside, [role=banner], [role=toolbar], [role=menubar], [role=tablist]`;
const BAR_CLASS = /(?:tool|nav|side|top|app|menu)[-_]?bar/i;
const DIALOG = 'dialog, [role$=dialog]';
const CONTENT = `article, ${DIALOG}`;

/** What an element means to someone who acts on it. Frameworks reuse a node for other content, and replace it with an equal one. */
export interface Identity {
  /** What it says itself. */
  own: string;
  /** Undefined for a link, which leads to the same place from anywhere. */
  setting?: Setting;
}

interface Setting {
  url: URL;
  /** Itself if it is a record, and the one that it is in. */
  records: RecordReading[];
  rows: Element[];
  heading: string[];
  /** The text beside it where it is in no record, and that of its form, dialog or article. */
  beside: string[];
  /** What a dialog asks, if it is one of the answers. */
  question: string[];
  /** What tells it from its neighbours, where it has no words. */
  looks: string;
}

/** The address that a link leads to, unless only a script gives it a meaning. */
export function destinationOf(element: Element): string | undefined {
  const href = element.localName === 'a' || element.localName === 'area' ? element.getAttribute('href') : null;
  return href === null || /^\s*(?:#?$|javascript:)/i.test(href) ? undefined : href;
}

/** The same if that says all about it. In every row, `#confirm` leads to one dialog, each time for another record. */
export function soleDestinationOf(element: Element): string | undefined {
  const destination = destinationOf(element);
  return /^#[^/]*$/.test(destination ?? '') && element.closest(ROW) ? undefined : destination;
}

const urlOf = perTask((href: string) => new URL(href));

function isRecord(element: Element): boolean {
  if (element.matches('a, button, [role=button]') || textsOf(element).length < 2) return false;
  const { nextElementSibling: next, previousElementSibling: previous } = element;
  return element.matches(ROW) || isAlike(element, next) || isAlike(element, previous);
}

function looksOf(element: Element): string {
  const attributes = ['id', 'type', 'title', 'placeholder', 'src', 'class'];
  return [element, element.firstElementChild]
    .flatMap((part) => attributes.map((name) => part?.getAttribute(name)))
    .join();
}

const wholeAround = perTask((part: Element | null) => part?.closest(`${CONTENT}, form`) ?? null);

function besideOf(part: Element | null, isInRecord: boolean): string[] {
  return [...textAround(isInRecord ? null : part), ...textAround(wholeAround(part))];
}

/** One dialog asks about one record after another. One with fields or a grid changes as it is used. */
const questionAround = perTask((part: Element | null): string[] => {
  const dialog = part?.closest(DIALOG);
  return dialog && !dialog.querySelector(`${ROW}, input:not([type=hidden], [type=checkbox]), select, textarea`)
    ? textAround(dialog)
    : [];
});

export function identityOf(element: Element): Identity {
  const destination = soleDestinationOf(element);
  return destination === undefined ? identityInPage(element) : { own: `${destination}\n${element.textContent}` };
}

const identityInPage = perTask((element: Element): Identity => {
  const isField = element.matches(FIELD) || isCodeEditor(element);
  const isPressed = isField && element.matches(PRESSED_INPUT);
  const isOwnRecord = !isField && isRecord(element);
  const words = isField ? '' : isOwnRecord ? titleOf(textsOf(element)) : wordsOf(element);
  const sent = isField ? `${element.getAttribute('name')}${isPressed ? (element as HTMLInputElement).value : ''}` : '';
  // One editor shows one file after another.
  const file = isField ? (element.parentElement?.getAttribute('data-uri') ?? '') : '';
  const label = element.localName === 'input' && !isPressed ? '' : element.getAttribute('aria-label');
  const row = isField && !isPressed ? element.closest(ROW) : rowOf(element);
  const rows = [isOwnRecord ? element : null, row].filter((each) => each !== null);
  const records = rows.map(readRecord);
  const part = deepParent(row ?? element);
  return {
    own: `${words}${sent}${file}\n${label}`,
    setting: {
      url: urlOf(location.href),
      records,
      rows,
      heading: headingOver(part),
      beside: besideOf(part, records.length > 0),
      question: questionAround(part),
      looks: words === '' && !label ? looksOf(element) : '',
    },
  };
});

/** Whether two addresses look like two records of a kind, as `/orders/1` and `/orders/2` do. */
function areSiblings(...urls: [URL, URL]): boolean {
  const [one = [], other = []] = urls.map(({ pathname, search, hash }) =>
    `${pathname}${search}${hash}`.split(/[/?#=&]+/).filter(Boolean),
  );
  if (one.length > 1 && other.length > 1 && one[0] === other[0]) return true;
  return /\d/.test(one.join()) && /\d/.test(other.join());
}

/** A bar stays while pages change under it. Between two records its "Delete" would change its object, so only navigation does. */
function outlastsPage(element: Element, before: URL, now: URL): boolean {
  if (deepClosest(element, (each) => each.matches(CONTENT))) return false;
  if (areSiblings(before, now)) return deepClosest(element, (each) => each.matches(NAVIGATION)) !== null;
  const isBar = (each: Element): boolean =>
    each !== document.body &&
    (each.matches(BAR) ||
      BAR_CLASS.test(`${each.id} ${each.classList[0]}`) ||
      /fixed|sticky/.test(getComputedStyle(each).position)) &&
    !each.querySelector('main, [role=main]');
  return deepClosest(element, isBar) !== null;
}

/** Whether an element that was `before` still means that. */
export function meansTheSame(before: Identity, element: Element): boolean {
  const { own, setting: now } = identityOf(element);
  const was = before.setting;
  if (own !== before.own || !was || !now) return own === before.own && was === now;
  const isSameUrl = was.url.href === now.url.href;
  // A pane may show one record after another at one address. A field may itself be what changes the heading.
  const isOfHeading = !isSameUrl || (was.records.length === 0 && !element.matches(FIELD));
  const hasMoved =
    was.url.pathname !== now.url.pathname || (isOfHeading && lostPieces(was.heading, now.heading).length > 0);
  if (hasMoved && !outlastsPage(element, was.url, now.url)) return false;
  if (was.question.length > 0 && lostPieces(was.question, now.question).length > 0) return false;
  // A card is known as one by its neighbours, which come and go.
  const hasItsRows = was.rows.every((row) => row.contains(element));
  const records = hasItsRows ? was.rows.map(readRecord) : now.records;
  if (records.length !== was.records.length) return false;
  if (records.length === 0 && now.records.length > 0)
    return lostPieces(was.beside, besideOf(deepParent(element), false)).length === 0;
  return was.records.every((record, level) => {
    const other = records[level] as RecordReading;
    const isOwnRow = record.key !== '' && record.key === other.key;
    if (!isOwnRow && hasTwin(record) && holdsAnother(record, other)) return false;
    return readsTheSame(record, other) || (isSameUrl && wasEdited(record, other));
  });
}

const countsIn = perTask(({ rows, keys }: RecordReading['list']) => {
  const counts = new Map<string, number>();
  for (const text of rows.map((row, place) => `${keys[place]}${row}`)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
});

function hasTwin({ key, pieces, list }: RecordReading): boolean {
  return (countsIn(list).get(`${key}${pieces}`) ?? 0) > 1;
}

/** A form says which record it is for by its address and its values. One that has left the page still holds them. */
const contentsOf = perTask((form: Element): string => {
  const values = Array.from(form.querySelectorAll<HTMLInputElement>('input, textarea'), ({ value }) => value);
  return [form.getAttribute('action'), ...values].join('\n');
});

function holdsTheSame(old: Element, element: Element): boolean {
  if (old.isConnected) return true;
  const [was, is] = [old.closest('form'), element.closest('form')];
  if (was && (!is || contentsOf(was) !== contentsOf(is))) return false;
  return (old as HTMLInputElement).value === (element as HTMLInputElement).value;
}

/** Whether an element has taken the place of `old`, which was `before`. No node vouches for that, so more must agree. */
export function succeeds(before: Identity, old: Element, element: Element): boolean {
  if (old.localName !== element.localName || old.role !== element.role || !meansTheSame(before, element)) return false;
  const [was, now] = [before.setting, identityOf(element).setting];
  if (!was || !now) return true;
  if (was.looks !== now.looks || [...was.records, ...now.records].some(hasTwin)) return false;
  if (was.url.href !== now.url.href && !outlastsPage(element, was.url, now.url)) return false;
  // Only navigation is the same under another heading.
  const isAboutTheSame = lostPieces([...was.heading, ...was.beside], [...now.heading, ...now.beside]).length === 0;
  return (isAboutTheSame || element.closest(NAVIGATION) !== null) && holdsTheSame(old, element);
}

/** Under which to look for what an element succeeds, the surer first. Equal controls have one of them in common. */
export function keysOf({ own, setting }: Identity): string[] {
  const [record] = setting?.records ?? [];
  const texts = record ? [`${record.key}${record.pieces}`, titleOf(record.pieces)] : [''];
  return texts.map((text, place) => [place, own, setting?.looks, text].join('\n'));
}
