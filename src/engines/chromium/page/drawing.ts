import { now } from './clock.ts';

/** The attributes by which a script moves, sizes, fades or fills something step by step. */
const STYLING = ['style', 'width', 'height', 'opacity', 'transform', 'value', 'aria-valuenow'];
const WATCHED = { subtree: true, childList: true, characterData: true, attributeFilter: STYLING };
/** Spaces out the measuring of a long page, which a burst of messages would have done for each. */
const CHARACTERS_PER_MS = 10_000;

let changes = 0;
let changedAt = 0;
let isObserving = false;
let size = { length: 0, at: 0, grewAt: 0 };
const observer = new MutationObserver(note);

/** Counts the changes of the document's content. It begins when first asked, but not under the parser. */
export function changeCount(): number {
  if (!isObserving && document.readyState !== 'loading') {
    observer.observe(document, WATCHED);
    isObserving = true;
  }
  note(observer.takeRecords());
  return changes;
}

/** When the page's text last became longer than it had been. A clock or a ticker only replaces its text. */
export function grewAt(): number {
  changeCount();
  if (changedAt <= size.at || now() - size.at < size.length / CHARACTERS_PER_MS) return size.grewAt;
  const { length } = document.body?.textContent ?? '';
  size = {
    length: Math.max(length, size.length),
    at: now(),
    grewAt: length > size.length ? changedAt : size.grewAt,
  };
  return size.grewAt;
}

/** After input, the page may start over with less. */
export function forgetSize(): void {
  size = { ...size, length: 0 };
}

/** Runs a callback of the page, and tells `report` whether it changed content and whose styles it set. */
export function watchDrawing(callback: () => void, report: (hasDrawn: boolean, styled: Node[]) => void): void {
  const before = changeCount();
  try {
    callback();
  } finally {
    const records = observer.takeRecords();
    note(records);
    const styled = records.filter(({ type }) => type === 'attributes').map(({ target }) => target);
    report(changes !== before, styled);
  }
}

function note(records: MutationRecord[]): void {
  if (records.every(({ type }) => type === 'attributes')) return;
  changes++;
  changedAt = now();
}
