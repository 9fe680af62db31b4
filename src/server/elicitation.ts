import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Core } from '../core/core.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import { waitForAnswer } from '../features/requests/call-and-wait.ts';
import { claimElicitation, linkTo } from '../features/requests/records.ts';
import type { ToolOutput } from '../tools/tool.ts';

/** Under the minute after which MCP clients give a call up. */
const WAIT_MS = 45_000;

/** None of the agent's words: a client shows this as the gateway's own. */
const MESSAGE = 'Your agent needs something from you. Answer it in the Keyporter console.';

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
  // Only the 2026-07-28 revision has this envelope. A 2025 client cannot be asked anything over stateless HTTP.
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  if (!id || !capabilities?.elicitation?.url) return result;
  if (await claimElicitation(core.db, member, id)) {
    const request = inputRequired.elicitUrl({ url: linkTo(core, id), message: MESSAGE });
    return inputRequired({ inputRequests: { request } });
  }
  const response = inputResponse(mcpReq.inputResponses, 'request');
  if (response.kind !== 'elicit' || response.action !== 'accept') return result;
  await waitForAnswer(core, id, { timeoutMs: WAIT_MS, signal: mcpReq.signal });
  return ask();
}
