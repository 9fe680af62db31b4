import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Secret } from '../../contract/secret.ts';
import { deleteRows, insertRow } from '../../core/store/database.ts';
import { readRequest } from './records.ts';
import type { RequestParts, RequestRow } from './tables.ts';

const PAGE_GONE = 'The sign-in that asked for this code is no longer waiting. Sign in through the live view instead.';

/**
 * Hands a one-time code, sealed, to whichever node holds the page of the sign-in, and waits for what comes of it.
 *
 * @throws Why the site is not signed in.
 */
export async function passCode(parts: RequestParts, request: RequestRow, code: Secret): Promise<void> {
  const { db, sealer, signals } = parts;
  const { id, workspaceId, memberId } = request;
  const outcome = async (): Promise<'done' | KeyporterError | undefined> => {
    // In this order, since a sign-in that gets in ends its view and its request in one step.
    const held = await parts.isHeld(db, { siteId: `${request.siteId}`, memberId });
    const now = await readRequest(db, id);
    if (now?.status === 'done') return 'done';
    const setback = now?.setback ?? (held ? undefined : PAGE_GONE);
    return setback ? new KeyporterError('code_needed', setback) : undefined;
  };
  const sealed = await sealer.seal('requestCodes', { id, workspaceId }, code);
  try {
    await insertRow(db, 'requestCodes', { id, workspaceId, sealed });
    signals.notify(id);
    const end = await signals.until(id, outcome, { timeoutMs: LIMITS.signInMs });
    if (end !== 'done')
      throw end ?? new KeyporterError('site_timeout', 'The site is slow to answer. See the live view.');
  } finally {
    await deleteRows(db, 'requestCodes', { id });
  }
}

/** Takes the code that a person has entered for a request, if there is one. It can be taken once. */
export async function takeCode({ db, sealer }: RequestParts, requestId: string): Promise<Secret | undefined> {
  const row = await db.deleteFrom('requestCodes').where('id', '=', requestId).returningAll().executeTakeFirst();
  return row && sealer.unseal<string>('requestCodes', row);
}
