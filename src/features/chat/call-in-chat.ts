import type { RequestStatus } from '../../contract/api/requests.ts';
import type { ToolResult } from '../../contract/api/tools.ts';
import type { ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import { standingsByName, standingsByUrl } from '../../core/lease/find.ts';
import { judgeLease, type Standing } from '../../core/policy/lease.ts';
import { parseWebUrl, targetOf } from '../../core/policy/url.ts';
import { callTool, type ToolCall } from '../../tools/call.ts';
import { LIVE_LIMITS } from '../live-view/limits.ts';
import { allowSite } from '../requests/allow-site.ts';
import { askFor } from '../requests/ask.ts';
import { awaitedRequest, requestDeclined } from '../requests/call-and-wait.ts';
import { readRequest } from '../requests/records.ts';
import { siteAt } from '../requests/site-at.ts';
import { isObject } from '../runner/ask.ts';
import { judgeAdding } from './adding-rules.ts';
import type { Chat } from './chat.ts';
import { openPositions } from './entries.ts';
import { hostNaming, originToAdd } from './named-sites.ts';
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
  'site_expired',
  'sign_in_paused',
  'read_only_grant',
]);
/** A site, its login, the login again and a code, with room to spare. */
const CARDS_PER_CALL = 6;

/**
 * A conversation's tool call. A site that the person named is added first. For whatever else is missing, the console's
 * chat shows a card, and the call is made again once that is answered.
 */
export async function callInChat(chat: Chat, call: ToolCall): Promise<ToolResult> {
  const { shop, run, conversation } = chat;
  const url = await urlOf(chat, call);
  if (url && (await addIfNamed(chat, url)) && call.name === 'request_access') {
    return { text: `Done. The user named ${url.host}, so you can read it now.` };
  }
  for (let cards = 0; ; cards++) {
    const attempt = callTool(shop, run, call);
    if (conversation.channel !== 'console' || cards === CARDS_PER_CALL) return attempt;
    const requestId = (await awaitedRequest(call, attempt)) ?? (await requestFor(chat, url, attempt));
    const status = requestId && (await showCard(chat, requestId, call.signal));
    if (status === 'declined') throw requestDeclined();
    if (status !== 'done') return attempt;
    // Earlier steps of the call may have been carried out.
    if (call.name === 'browser_act') return { text: 'The user has granted it. Open the page again, and go on.' };
  }
}

/** Where the call wants to go. A link in a message has no place here, so it never brings a site with it. */
async function urlOf({ shop, run }: Chat, { name, input }: ToolCall): Promise<URL | undefined> {
  if (name === 'browser_act') return run.browsers.siteUrl;
  const { url, site } = isObject(input) ? input : {};
  if (name === 'sign_in' && typeof site === 'string') {
    const [standing] = await standingsByName(shop.access.db, run.caller, site);
    return standing && new URL(standing.site.url);
  }
  if (typeof url !== 'string' || !['authenticated_fetch', 'browser_open', 'request_access'].includes(name)) return;
  try {
    return parseWebUrl(url);
  } catch {
    // The call itself reports it.
    return undefined;
  }
}

async function addIfNamed({ shop, conversation, run, memory, voice }: Chat, url: URL): Promise<boolean> {
  const { db, dialer } = shop.access;
  const host = hostNaming(memory.named, url);
  if (!host || (await standingsByUrl(db, run.caller, url)).some(({ unlisted }) => !unlisted)) return false;
  const terms = await addingTermsOf(db, run.caller);
  if (!terms.admin || judgeAdding(terms, true) !== 'add') return false;
  // A shared login, and a grant whose terms someone has set, are never handed over by a mention alone.
  const known = await siteAt(db, run.caller, url);
  if (known?.grant || known?.site.shared) return false;
  dialer.checkReachable(targetOf(url));
  const allowance = { agentId: conversation.agentId, conversationId: conversation.id, siteId: known?.site.id };
  const { id, name } = await allowSite(db, terms.admin, originToAdd(host, url), allowance);
  // Or a site that the person deletes would come back at the model's next call.
  memory.named = memory.named.filter((other) => other !== host);
  await voice.add({ kind: 'site', site: { id, name } });
  return true;
}

/** Asks for what a refused call lacked. Where nobody can be asked, the refusal says why. */
async function requestFor(chat: Chat, url: URL | undefined, attempt: Promise<unknown>): Promise<string | undefined> {
  const refusal = await attempt.then(
    () => undefined,
    (error: KeyporterError) => error,
  );
  if (!url || !refusal) return undefined;
  const { access } = chat.shop;
  const { caller } = chat.run;
  // A page that tries to leave its site is refused with the same code, and there is nothing to ask for then.
  const canOpen = (standing: Standing): boolean => !judgeLease(caller, standing, undefined, timestamp());
  const isLacking = SITE_LACKING.has(refusal.code) && !(await standingsByUrl(access.db, caller, url)).some(canOpen);
  if (!isLacking && !ON_A_SITE.has(refusal.code)) return undefined;
  const request = await askFor(access, caller, url, null).catch((why: unknown) =>
    Promise.reject(isLacking ? why : refusal),
  );
  return request?.status === 'done' ? undefined : request?.id;
}

/** Waits for the answer, until the person writes again or the time is up. A later answer starts a turn of its own. */
async function showCard(chat: Chat, requestId: string, signal: AbortSignal): Promise<RequestStatus> {
  const { shop, conversation, voice } = chat;
  const { db, signals } = shop.access;
  const request = await readRequest(db, requestId);
  if (request?.memberId !== conversation.memberId) return 'open';
  if (request.status !== 'open') return request.status;
  await updateConversation(db, conversation.id, { waitsFor: requestId });
  await voice.add({ kind: 'request', requestId });
  const look = async (): Promise<RequestStatus | undefined> => {
    const status = (await readRequest(db, requestId))?.status ?? 'expired';
    return status !== 'open' || (await openPositions(db, conversation.id)).length > 1 ? status : undefined;
  };
  const status = (await signals.until(requestId, look, { timeoutMs: LIVE_LIMITS.heldMs, signal })) ?? 'open';
  signal.throwIfAborted();
  if (status !== 'open') await updateConversation(db, conversation.id, { waitsFor: null });
  return status;
}
