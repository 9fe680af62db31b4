import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Named } from '../contract/api/route.ts';
import { KeyporterError } from '../contract/errors.ts';
import type { Core } from '../core/core.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import {
  approvalAwaitedBy,
  stepsDoneIn,
  throughApprovals,
  type WriteWait,
  waitForWrite,
} from '../features/requests/after-write.ts';
import { askedOf } from '../features/requests/ask.ts';
import { waitForAnswer } from '../features/requests/call-and-wait.ts';
import { claimElicitation, linkTo, readRequest } from '../features/requests/records.ts';
import { runLabelIn } from '../tools/arguments.ts';
import { callAsBearer, type ToolCall } from '../tools/call.ts';
import { progressInWords } from '../tools/show-page.ts';
import { ToolFailure, type ToolOutput } from '../tools/tool.ts';
import type { GatewayParts } from './gateway-parts.ts';

/** Under the minute after which MCP clients give a call up. */
const WAIT_MS = 45_000;

/** None of the agent's words: a client shows this as the gateway's own. */
const MESSAGE = 'Your agent needs something from you. Answer it in the Keyporter console.';
const WRITE_MESSAGE = 'Your agent wants to change something on a site. Allow or decline it in the Keyporter console.';

/**
 * Runs `request_access`, and has a client that can open a URL take its user to the request. Such a client then calls
 * again, which waits a while for the answer. Consent to open the link is no answer: only the console gives one.
 */
export async function withElicitation(
  core: Core,
  { member }: Bearer,
  { mcpReq }: ServerContext,
  ask: () => Promise<ToolOutput>,
): Promise<ToolOutput | InputRequiredResult> {
  const result = await ask();
  const id = result.request?.id;
  if (!id || !opensUrls(mcpReq)) return result;
  if (await claimElicitation(core.db, member, id)) {
    const request = inputRequired.elicitUrl({ url: linkTo(core, id), message: MESSAGE });
    return inputRequired({ inputRequests: { request } });
  }
  const response = inputResponse(mcpReq.inputResponses, 'request');
  if (response.kind !== 'elicit' || response.action !== 'accept') return result;
  await waitForAnswer(core, id, { timeoutMs: WAIT_MS, signal: mcpReq.signal });
  return ask();
}

/**
 * Makes any other call. If its write is held, a client that can open a URL takes its user to the request, and repeats
 * the call with a response under the request's id. That call does no step: it waits, and tells what came of the write.
 */
export async function withWriteElicitation(
  parts: GatewayParts,
  bearer: Bearer,
  { mcpReq }: ServerContext,
  call: ToolCall,
): Promise<ToolOutput | InputRequiredResult> {
  const shown = Object.keys(mcpReq.inputResponses ?? {}).find((key) => key.startsWith('req_'));
  try {
    if (shown === undefined) return await callAsBearer(parts.toolbox, bearer, bearer.agent as Named, call);
    return await goOnAfter(parts, bearer, call, mcpReq, shown);
  } catch (error) {
    const { id, kind } = approvalAwaitedBy(error) ?? {};
    if (!id || !opensUrls(mcpReq) || !(await claimElicitation(parts.db, bearer.member, id))) throw error;
    const request = inputRequired.elicitUrl({
      url: linkTo(parts, id),
      message: kind === 'write' ? WRITE_MESSAGE : MESSAGE,
    });
    return inputRequired({ inputRequests: { [id]: request }, requestState: stepsDoneIn(error)?.toString() });
  }
}

async function goOnAfter(
  parts: GatewayParts,
  bearer: Bearer,
  call: ToolCall,
  mcpReq: ServerContext['mcpReq'],
  id: string,
): Promise<ToolOutput> {
  const { input, signal } = call;
  const run = await parts.toolbox.runs.join(bearer, bearer.agent as Named, runLabelIn(input));
  const held = await readRequest(parts.db, id);
  const isOwn =
    held?.kind === 'confirm' ? held.agentId === bearer.agent?.id : held?.kind === 'write' && held.runId === run.id;
  if (!held || !isOwn)
    throw new KeyporterError('not_found', 'This run has no such write. Read the page to see how things stand.');
  const response = inputResponse(mcpReq.inputResponses, id);
  const isOpened = response.kind === 'elicit' && response.action === 'accept';
  const request = askedOf(parts, run, held);
  const state = mcpReq.requestState<string>();
  const done = state === undefined ? undefined : Number(state);
  const detail =
    held.kind === 'confirm'
      ? `The site asks for a confirmation, which has no answer yet. Show the user this link: ${request.link}\n` +
        `Then ${done === undefined ? 'call again' : 'call browser_read, and do not repeat the step'}.${progressInWords(done)}`
      : `The write is held, and nothing was sent yet. Show the user this link: ${request.link}\n` +
        `Do not repeat the step. Your next call tells what came of it.${progressInWords(done)}`;
  const waiting = Promise.reject(new ToolFailure('approval_needed', detail, { request, done }));
  // A further write of the same step gets an elicitation of its own.
  const wait: WriteWait = async (next) =>
    next === id ? waitForWrite(parts, id, { timeoutMs: isOpened ? WAIT_MS : 0, signal }) : undefined;
  return throughApprovals(parts.toolbox, run, waiting, { call, wait });
}

/** Only the 2026-07-28 revision has this envelope. A 2025 client cannot be asked anything over stateless HTTP. */
function opensUrls({ envelope = {} }: ServerContext['mcpReq']): boolean {
  const capabilities = (envelope as Record<string, unknown>)[CLIENT_CAPABILITIES_META_KEY];
  return (capabilities as ClientCapabilities | undefined)?.elicitation?.url !== undefined;
}
