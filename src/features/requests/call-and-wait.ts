import type { RequestStatus } from '../../contract/api/requests.ts';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import { siteById } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { callTool, type ToolCall } from '../../tools/call.ts';
import type { Run } from '../../tools/runs/run.ts';
import { type Toolbox, ToolFailure, type ToolOutput } from '../../tools/tool.ts';
import { throughApprovals, WRITE_WAIT_MS, type WriteWait, waitForWrite } from './after-write.ts';
import { PERSON_WAIT_MS, readRequest, signInRequestOf } from './records.ts';

const NEEDS_PERSON: ErrorCode[] = ['captcha', 'code_needed', 'passkey', 'person_in_control'];

/**
 * A built-in run's tool call. Where an outside agent is given a request's link, this waits for the answer, for as long
 * as a page is held or until the call's signal aborts, and then calls again.
 *
 * No step is repeated by that: a person's sign-in closes the run's browser, so `browser_act` is told to open it anew.
 *
 * @param onWait Told which request is waited for.
 */
export async function callAndWait(
  toolbox: Toolbox,
  run: Run,
  call: ToolCall,
  onWait?: (requestId: string) => unknown,
): Promise<ToolOutput> {
  const attempt = (): Promise<ToolOutput> => callAndWaitForWrites(toolbox, run, call, onWait);
  const first = attempt();
  const requestId = await awaitedRequest(toolbox.engines.db, first);
  if (!requestId) return first;
  await onWait?.(requestId);
  const limits = { timeoutMs: PERSON_WAIT_MS, signal: call.signal };
  const status = await run.busyWith(() => waitForAnswer(toolbox.engines, requestId, limits));
  // The site's refusal now says how its push ended, and no other is sent for the call.
  const isPushOver = status !== 'open' && (await readRequest(toolbox.engines.db, requestId))?.kind === 'push';
  if (isPushOver && call.name !== 'request_access') return attempt();
  if (status === 'declined') throw requestDeclined();
  return status === 'done' ? attempt() : first;
}

/** The same for a run with nobody at hand to sign in. A write's request reaches its person wherever they are. */
export function callAndWaitForWrites(
  toolbox: Toolbox,
  run: Run,
  call: ToolCall,
  onWait?: (requestId: string) => unknown,
): Promise<ToolOutput> {
  const { signal } = call;
  const wait: WriteWait = async (id) => {
    await onWait?.(id);
    return waitForWrite(toolbox.engines, id, { timeoutMs: WRITE_WAIT_MS, signal });
  };
  return throughApprovals(toolbox, run, callTool(toolbox, run, call), { call, wait });
}

/** The request that a call has put before a person, if it has. */
export async function awaitedRequest(db: Database, attempt: Promise<ToolOutput>): Promise<string | undefined> {
  try {
    const { request } = await attempt;
    return request?.status === 'open' ? request.id : undefined;
  } catch (error) {
    if (!(error instanceof ToolFailure && NEEDS_PERSON.includes(error.code))) return undefined;
    const site = await siteById(db, error.about.siteId ?? '');
    const request = site && (await signInRequestOf(db, site));
    // A person who has opened a live view unasked is answering no request.
    return request?.status === 'open' || error.code !== 'person_in_control' ? request?.id : undefined;
  }
}

export function requestDeclined(): KeyporterError {
  return new KeyporterError('request_declined', 'A person was asked, and said no. Go on without it.');
}

/**
 * Waits until a request is answered, on any node. Gives `open` if the time is up or the signal is aborted first.
 *
 * @example if ((await waitForAnswer(parts, id, { timeoutMs: 600_000, signal })) === 'done') await callAgain();
 */
export async function waitForAnswer(
  { db, signals }: Core,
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
