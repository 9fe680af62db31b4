/** Within this many pixels of where it was left, the page keeps up with what is added. */
const NEAR = 160;
/** Room for the bar that stays at the top of the window. */
const TOP_ROOM = 80;

/**
 * Scrolls to the end of the conversation as it grows, but not past the start of its latest part, so that a long answer
 * is read from the top. The page itself may go on below, as it does on a phone.
 *
 * @returns What stops it.
 */
export function keepUpWith(log: HTMLElement): () => void {
  let left: number | undefined;
  const observer = new ResizeObserver(() => {
    const end = (log.parentElement ?? log).getBoundingClientRect().bottom - innerHeight;
    const latest = [...log.children].findLast((part) => part.clientHeight > 0)?.getBoundingClientRect().top ?? end;
    const top = Math.max(0, scrollY + Math.min(end, latest - TOP_ROOM));
    if (left === undefined || (scrollY >= left - NEAR && top > scrollY)) scrollTo({ top });
    left = top;
  });
  observer.observe(log);
  return () => observer.disconnect();
}
