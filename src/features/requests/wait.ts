import type { RequestStatus } from '../../contract/api/requests.ts';
import type { Access } from '../../core/core.ts';
import { readRequest } from './records.ts';

/**
 * Waits until a request is answered, on any node. Gives `open` if the time is up or the signal is aborted first.
 *
 * @example if ((await waitForAnswer(access, id, { timeoutMs: 600_000, signal })) === 'done') await callAgain();
 */
export async function waitForAnswer(
  { db, signals }: Access,
  requestId: string,
  options: { timeoutMs: number; signal?: AbortSignal },
): Promise<RequestStatus> {
  const look = async (): Promise<RequestStatus | undefined> => {
    // A request goes with its site or its agent.
    const status = (await readRequest(db, requestId))?.status ?? 'expired';
    return status === 'open' ? undefined : status;
  };
  return (await signals.until(requestId, look, options)) ?? 'open';
}
