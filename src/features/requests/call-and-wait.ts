import type { ToolResult } from '../../contract/api/tools.ts';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { callTool, type ToolCall } from '../../tools/call.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { Toolbox } from '../../tools/tool.ts';
import { LIVE_LIMITS } from '../live-view/limits.ts';
import { requestIdIn } from './link.ts';
import { waitForAnswer } from './wait.ts';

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
): Promise<ToolResult> {
  const first = callTool(toolbox, run, call);
  const requestId = await awaitedRequest(call, first);
  if (!requestId) return first;
  await onWait?.(requestId);
  const limits = { timeoutMs: LIVE_LIMITS.heldMs, signal: call.signal };
  const status = await run.busyWith(() => waitForAnswer(toolbox.access, requestId, limits));
  if (status === 'declined') throw requestDeclined();
  return status === 'done' ? callTool(toolbox, run, call) : first;
}

/** The request that a call has put before a person, if it has. */
export function awaitedRequest({ name }: ToolCall, attempt: Promise<ToolResult>): Promise<string | undefined> {
  return attempt.then(
    ({ text }) => (name === 'request_access' && text.startsWith('Waiting') ? requestIdIn(text) : undefined),
    (error: KeyporterError) => (NEEDS_PERSON.includes(error.code) ? requestIdIn(error.message) : undefined),
  );
}

export function requestDeclined(): KeyporterError {
  return new KeyporterError('request_declined', 'A person was asked, and said no. Go on without it.');
}
