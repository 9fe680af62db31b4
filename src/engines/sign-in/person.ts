import { APPROVE_ELSEWHERE, BACKUP_CODE, PASSKEY } from '../walls/words.ts';
import { pushAwaitedBy } from './push.ts';
import { controlsFor, type Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Visit } from './visit.ts';

const MOST_LINES_OF_A_STEP = 30;

/** A step that only a person can take, on a page that has no form for it. */
export function asksForPerson(visit: Visit, sight: Sight): Failure | undefined {
  // A page of the site may speak of passkeys and phones too, among much else.
  if (!sight.sparse || sight.lines.length > MOST_LINES_OF_A_STEP) {
    return visit.passkeyAsked && !sight.signOutLink ? { outcome: 'passkey' } : undefined;
  }
  const push = pushAwaitedBy(sight, visit.task.redactor);
  if (push) return { outcome: 'code_needed', push };
  if (APPROVE_ELSEWHERE.test(sight.text) || controlsFor(sight, 'use_push').length > 0)
    return { outcome: 'code_needed' };
  if (visit.passkeyAsked || PASSKEY.test(sight.text)) return { outcome: 'passkey' };
  const asksForCode = controlsFor(sight, 'use_code').length > 0 || BACKUP_CODE.test(sight.text);
  return asksForCode ? { outcome: 'code_needed' } : undefined;
}
