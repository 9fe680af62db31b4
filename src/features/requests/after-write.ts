import type { WriteOutcome } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import { callTool, type ToolCall } from '../../tools/call.ts';
import type { Run } from '../../tools/runs/run.ts';
import { progressInWords } from '../../tools/show-page.ts';
import { type Asked, type Toolbox, ToolFailure, type ToolOutput } from '../../tools/tool.ts';
import { PERSON_WAIT_MS, readRequest } from './records.ts';
import type { RequestRow } from './tables.ts';
import { isPending } from './write-outcome.ts';

/** For the person, and then for the site. */
export const WRITE_WAIT_MS = PERSON_WAIT_MS + 60_000;
/** One gesture may set off several writes, one after the other. */
const APPROVALS_PER_CALL = 10;
const LATER_STEPS = 'Any later steps of the call were not carried out.';
const NOT_REPEATED = `Do not repeat the step. ${LATER_STEPS}`;

/** Waits for what comes of a write. Gives nothing if it stops waiting first. */
export type WriteWait = (requestId: string) => Promise<EndedWrite | undefined>;
export type EndedWrite = Pick<RequestRow, 'status' | 'outcome' | 'siteStatus'>;

/** The request that a failed call waits on: for its write, or for a confirmation. */
export function approvalAwaitedBy(failure: unknown): Asked | undefined {
  return failure instanceof ToolFailure && failure.code === 'approval_needed' ? failure.about.request : undefined;
}

/**
 * Gives a call's result. If the call's write is held, that is what came of the write and the page as it is then. The
 * call is never made again, since its step has been carried out. One that only loads a page is, once a confirmation
 * has been answered.
 */
export async function throughApprovals(
  toolbox: Toolbox,
  run: Run,
  attempt: Promise<ToolOutput>,
  { call, wait }: { call: ToolCall; wait: WriteWait },
): Promise<ToolOutput> {
  const ends: EndedWrite[] = [];
  let latest = await attempt.catch((error: unknown) =>
    approvalAwaitedBy(error) ? asRefusal(error) : Promise.reject(error),
  );
  const progress = progressInWords(stepsDoneIn(latest));
  let hasSteps = call.name === 'browser_act';
  // It keeps its own place, and goes on after the write.
  const goesOn = call.name === 'run_procedure';
  let waits = 0;
  for (
    let held = approvalAwaitedBy(latest);
    held && waits < APPROVALS_PER_CALL;
    held = approvalAwaitedBy(latest), waits++
  ) {
    const { id, kind } = held;
    const end = await run.busyWith(() => wait(id));
    if (!end) break;
    if (kind === 'write' && !goesOn) ends.push(end);
    hasSteps ||= kind === 'write' && !goesOn;
    const next = hasSteps ? { name: 'browser_read', input: {}, signal: call.signal } : call;
    latest = await callTool(toolbox, run, next).catch(asRefusal);
  }
  if (ends.length > 0) return withEnds(ends, progress, latest);
  if (latest instanceof KeyporterError) throw latest;
  return hasSteps && waits > 0 ? { ...latest, text: `${LATER_STEPS}${progress}\n\n${latest.text}` } : latest;
}

/** It succeeds only if every write was seen to reach the site. */
function withEnds(ends: EndedWrite[], progress: string, page: ToolOutput | KeyporterError): ToolOutput {
  const isShown = !(page instanceof KeyporterError);
  const about = page instanceof ToolFailure ? page.about : { shows: isShown ? page.shows : undefined };
  const shown = isShown ? page.text : `${page.code}: ${page.message}`;
  const text = `${[...ends.map(endInWords), NOT_REPEATED].join(' ')}${progress}\n\n${shown}`;
  if (approvalAwaitedBy(page)) throw new ToolFailure('approval_needed', text, about);
  if (ends.some(({ status }) => status === 'declined')) throw new ToolFailure('request_declined', text, about);
  if (ends.some(({ outcome }) => outcome !== 'sent')) throw new ToolFailure('action_failed', text, about);
  return { ...(isShown && page), text };
}

/** What an agent is told of a write that a person was asked about. */
export function endInWords({ status, outcome, siteStatus }: EndedWrite): string {
  if (status === 'declined') return 'A person declined the write, so it was not sent. Go on without it.';
  if (status === 'expired') return 'Nobody allowed the write while it was held, so it was not sent.';
  const words: Record<WriteOutcome, string> = {
    held: 'It is about to be sent.',
    sending: 'It is on its way.',
    sent: `It was sent once${siteStatus ? `, and the site answered ${siteStatus}` : ''}.`,
    unanswered: 'It was sent, but no answer was seen. Check on the site whether it took effect.',
    not_sent: 'But its page was gone or its grant had changed, so it was not sent.',
  };
  return `A person allowed the write. ${words[outcome ?? 'not_sent']}`;
}

/**
 * Waits, on any node, until a write has been answered and has ended.
 *
 * @param limits.givesUp Asked for as long as the write has no answer.
 */
export async function waitForWrite(
  { db, signals }: Core,
  requestId: string,
  limits: { timeoutMs: number; signal?: AbortSignal; givesUp?(): Promise<boolean> },
): Promise<EndedWrite | undefined> {
  let last: EndedWrite | undefined;
  const isOver = async (): Promise<true | undefined> => {
    // A request goes with its site or its agent, and what it knew of an allowed write goes with it.
    const lost = last?.status === 'done' ? ({ status: 'done', outcome: 'unanswered' } as const) : undefined;
    last = (await readRequest(db, requestId)) ?? { status: 'expired', outcome: 'not_sent', siteStatus: null, ...lost };
    return (
      (last.status !== 'open' && !isPending(last)) ||
      (last.status === 'open' && (await limits.givesUp?.())) ||
      undefined
    );
  };
  await signals.until(requestId, isOver, limits);
  return last?.status === 'open' ? undefined : last;
}

function asRefusal(error: unknown): KeyporterError {
  if (error instanceof KeyporterError) return error;
  throw error;
}

/** How many steps a failed call had carried out, to be passed on. */
export function stepsDoneIn(failure: unknown): number | undefined {
  return failure instanceof ToolFailure ? failure.about.done : undefined;
}
