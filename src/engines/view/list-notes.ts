import type { ListCount } from './outline.ts';

/** How far a read or a search goes through what a page shows only as it is scrolled. */
export const SCROLL_LIMITS = { rows: 20_000, rowsMs: 30_000, loads: 100, loadsMs: 10_000 };

export const ENDLESS_FEED =
  'The page loads more as it is scrolled, and was not read to its end ' +
  `(the limit is ${SCROLL_LIMITS.loads} loads or ${SCROLL_LIMITS.loadsMs / 1000} s). Use the site's search or filters for the rest.`;

export const STILL_LOADING = 'The page was still loading what scrolling asked for, so something may be missing.';

function rowsNote({ rows, total, wasSwept, isStated, isEditor }: ListCount): string {
  if (isEditor)
    return `An editor draws only the lines in view: ${rows} of about ${total}. Scroll it in the browser for the rest.`;
  if (isStated) return `A list shows ${rows} rows and says that it has ${total}. Use its own controls for the rest.`;
  if (!wasSwept) {
    return `A list draws only the rows in view: ${rows} are shown, and there are about ${total - rows} more. Use find to search them all, or scroll.`;
  }
  return (
    `Only ${rows} of about ${total} rows of a list were read: it drew no more, or the limit of ${SCROLL_LIMITS.rows} rows ` +
    `or ${SCROLL_LIMITS.rowsMs / 1000} s was reached. Use the site's search or filters for the rest.`
  );
}

/** Says what is missing of lists. */
export function listNotes(lists: ListCount[]): string[] {
  const notes = lists.filter(({ rows, total }) => total > rows).map(rowsNote);
  if (lists.some(({ lacksColumns }) => lacksColumns))
    notes.push('A grid draws only the columns in view, so some are missing. Scroll it right or left in the browser.');
  return notes;
}
