import type { RequestStatus } from '../../contract/api/requests.ts';
import type { ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { timestamp } from '../../contract/stamps.ts';
import { sitesByName, sitesByUrl, withScope } from '../../core/lease/find.ts';
import { judgeLease, type Terms } from '../../core/policy/lease.ts';
import { leaves } from '../../core/policy/scope.ts';
import { parseWebUrl, targetOf } from '../../core/policy/url.ts';
import { isObject } from '../../engines/readable/formats/json-value.ts';
import { callTool, type ToolCall } from '../../tools/call.ts';
import type { ToolOutput } from '../../tools/tool.ts';
import { type EndedWrite, throughApprovals, WRITE_WAIT_MS, waitForWrite } from '../requests/after-write.ts';
import { allowSite } from '../requests/allow-site.ts';
import { askFor } from '../requests/ask.ts';
import { awaitedRequest, requestDeclined } from '../requests/call-and-wait.ts';
import { PERSON_WAIT_MS, readRequest } from '../requests/records.ts';
import { siteAt } from '../requests/site-at.ts';
import { judgeAdding } from './adding-rules.ts';
import { openPositions } from './entries.ts';
import { hostNaming, originToAdd } from './named-sites.ts';
import type { ChatTurn } from './parts.ts';
import { updateConversation } from './records.ts';
import { addingTermsOf } from './website-access.ts';

/** The refusals that a card can lift: for a site that the agent lacks, and on one that it has. */
const SITE_LACKING = new Set<ErrorCode>([
  'outside_boundary',
  'grant_missing',
  'grant_disabled',
  'grant_expired',
  'grant_unconfirmed',
  'site_not_listed',
]);
const ON_A_SITE = new Set<ErrorCode>([
  'login_required',
  'wrong_password',
  'field_needed',
  'site_expired',
  'sign_in_paused',
  'read_only_grant',
]);
/** A site, its login, the login again and a code, with room to spare. */
const CARDS_PER_CALL = 6;

export const WAITS_FOR_OWNER =
  "This needs a yes from the site's owner, who has been asked. That may take a few minutes.";

/**
 * A conversation's tool call. A site that the person named is added first. For whatever else is missing, the console's
 * chat shows a card, and the call is made again once that is answered. A held write is waited for on every channel.
 */
export async function callInChat(chat: ChatTurn, call: ToolCall): Promise<ToolOutput> {
  const { parts, run, conversation } = chat;
  const urls = await urlsOf(chat, call);
  for (const url of urls) {
    if ((await addIfNamed(chat, url)) && call.name === 'request_access')
      return { text: `Done. The user named ${url.host}, so you can read it now.` };
  }
  const { toolbox } = parts.runner;
  const waiting = { call, wait: (id: string) => awaitWrite(chat, id, call.signal) };
  for (let cards = 0; ; cards++) {
    const attempt = throughApprovals(toolbox, run, callTool(toolbox, run, call), waiting);
    if (conversation.channel !== 'console' || cards === CARDS_PER_CALL) return attempt;
    const requestId = (await awaitedRequest(parts.db, attempt)) ?? (await requestFor(chat, urls[0], attempt));
    const status = requestId && (await showCard(chat, requestId, call.signal));
    if (status === 'declined') throw requestDeclined();
    if (status !== 'done') return attempt;
    // Earlier steps of the call may have been carried out.
    if (call.name === 'browser_act' || call.name === 'run_procedure')
      return { text: 'The user has granted it. Open the page again, and go on.' };
  }
}

/** Where the call wants to go. A link in a message has no place here, so it never brings a site with it. */
async function urlsOf({ parts, run }: ChatTurn, { name, input }: ToolCall): Promise<URL[]> {
  if (name === 'browser_act') return [run.browsers.siteUrl ?? []].flat();
  const { url, urls, site } = isObject(input) ? input : {};
  if (name === 'sign_in' && typeof site === 'string') {
    const [found] = await sitesByName(parts.db, await withScope(parts, run.caller), site);
    return found ? [new URL(found.site.url)] : [];
  }
  if (!['authenticated_fetch', 'browser_open', 'request_access'].includes(name)) return [];
  return [url, urls]
    .flat()
    .slice(0, LIMITS.urlsPerCall + 1)
    .flatMap((each) => {
      try {
        return typeof each === 'string' ? [parseWebUrl(each)] : [];
      } catch {
        // The call itself reports it.
        return [];
      }
    });
}

async function addIfNamed({ parts, conversation, run, memory, output }: ChatTurn, url: URL): Promise<boolean> {
  const { db, dialer } = parts;
  const host = hostNaming(memory.named, url);
  if (!host) return false;
  const caller = await withScope(parts, run.caller);
  if ((await sitesByUrl(db, caller, url)).some(({ site }) => leaves(caller.scope.listed, site))) return false;
  const terms = await addingTermsOf(db, conversation);
  if (!terms.admin || judgeAdding(terms, true) !== 'add') return false;
  // A shared login, and a grant whose terms someone has set, are never handed over by a mention alone.
  const known = await siteAt(db, caller, url);
  if (known?.grant || known?.site.shared) return false;
  dialer.checkReachable(targetOf(url));
  const allowance = { agentId: conversation.agentId, conversationId: conversation.id, siteId: known?.site.id };
  const { id, name } = await allowSite(parts, terms.admin, originToAdd(host, url), allowance);
  // Or a site that the person deletes would come back at the model's next call.
  memory.named = memory.named.filter((other) => other !== host);
  await output.add({ kind: 'site', site: { id, name } });
  return true;
}

/** Asks for what a refused call lacked. Where nobody can be asked, the refusal says why. */
async function requestFor(
  chat: ChatTurn,
  url: URL | undefined,
  attempt: Promise<unknown>,
): Promise<string | undefined> {
  const refusal = await attempt.then(
    () => undefined,
    (error: KeyporterError) => error,
  );
  if (!url || !refusal) return undefined;
  const { parts, run } = chat;
  const caller = await withScope(parts, run.caller);
  // A page that tries to leave its site is refused with the same code, and there is nothing to ask for then.
  const canOpen = (found: Terms): boolean => !judgeLease(caller, found, undefined, timestamp());
  const isLacking = SITE_LACKING.has(refusal.code) && !(await sitesByUrl(parts.db, caller, url)).some(canOpen);
  if (!isLacking && !ON_A_SITE.has(refusal.code)) return undefined;
  const request = await askFor(parts, run, url, null).catch((why: unknown) =>
    Promise.reject(isLacking ? why : refusal),
  );
  return request?.status === 'done' ? undefined : request?.id;
}

/** As `showCard`, but the write may be another member's to allow, and its card is then not shown. */
async function awaitWrite(chat: ChatTurn, requestId: string, signal: AbortSignal): Promise<EndedWrite | undefined> {
  const { parts, conversation, output } = chat;
  const { db } = parts;
  const isTheirs = (await readRequest(db, requestId))?.memberId === conversation.memberId;
  await updateConversation(db, conversation.id, { waitsFor: requestId });
  await output.add(isTheirs ? { kind: 'request', requestId } : { kind: 'text', text: WAITS_FOR_OWNER });
  const givesUp = async (): Promise<boolean> => (await openPositions(db, conversation.id)).length > 1;
  const end = await waitForWrite(parts, requestId, { timeoutMs: WRITE_WAIT_MS, signal, givesUp });
  signal.throwIfAborted();
  if (end) await updateConversation(db, conversation.id, { waitsFor: null });
  return end;
}

/** Waits for the answer, until the person writes again or the time is up. A later answer starts a turn of its own. */
async function showCard(chat: ChatTurn, requestId: string, signal: AbortSignal): Promise<RequestStatus> {
  const { parts, conversation, output } = chat;
  const { db, signals } = parts;
  const request = await readRequest(db, requestId);
  if (request?.memberId !== conversation.memberId) return 'open';
  if (request.status !== 'open') return request.status;
  await updateConversation(db, conversation.id, { waitsFor: requestId });
  await output.add({ kind: 'request', requestId });
  const look = async (): Promise<RequestStatus | undefined> => {
    const status = (await readRequest(db, requestId))?.status ?? 'expired';
    return status !== 'open' || (await openPositions(db, conversation.id)).length > 1 ? status : undefined;
  };
  const status = (await signals.until(requestId, look, { timeoutMs: PERSON_WAIT_MS, signal })) ?? 'open';
  signal.throwIfAborted();
  // A no can be taken back, and the yes that follows starts a turn too.
  if (status === 'done' || status === 'expired') await updateConversation(db, conversation.id, { waitsFor: null });
  return status;
}
