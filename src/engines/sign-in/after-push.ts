import { endOfPush, pushAwaitedBy } from './push.ts';
import { STILL_WAITING } from './push-words.ts';
import type { Sight } from './sight.ts';
import type { Push, SignInTask } from './task.ts';
import { isUnderWay, samePage } from './verify.ts';

/**
 * How a notification stands, going by a later look at the page that waited for it. `moved_on` proves no approval.
 *
 * @param asked That page when the waiting began.
 */
export function pushStanding(task: SignInTask, asked: Sight, now: Sight): Push | 'moved_on' {
  // A page of the site may speak of denied claims and expired cards.
  const hasArrived = samePage(now.url, task.url) && !samePage(asked.url, task.url);
  if (!now.sparse || hasArrived || (now.signOutLink && !asked.signOutLink)) return 'moved_on';
  const ended = endOfPush(now);
  if (ended) return ended;
  const awaited = pushAwaitedBy(now, task.redactor);
  if (awaited) return awaited;
  const isUnsettled = now.status >= 500 || isUnderWay(now) || (!now.form && STILL_WAITING.test(now.text));
  return isUnsettled && (now.lines.length <= asked.lines.length || now.url.href === asked.url.href)
    ? { state: 'waiting' }
    : 'moved_on';
}
