import { createHash } from 'node:crypto';
import type { AccessRequest, ShownConfirmation } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { mayEdit, readMember } from '../../core/identity/members.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { atomically, type Database, findRow, getRow, putRow, updateRows } from '../../core/store/database.ts';
import type { Occasion, Permit } from '../../engines/session/confirmation-help.ts';
import { ApprovalNeeded } from '../../engines/session/run-writes.ts';
import { samePage } from '../../engines/sign-in/verify.ts';
import { inTransaction } from '../handler.ts';
import { ensureRoom } from './ask.ts';
import { closeRequest, linkTo, type Need, openRequest, settle } from './records.ts';
import { toLabel } from './shown-write.ts';
import type { RequestRow, RequestStore } from './tables.ts';

const HOUR = 3_600_000;
/** How long a yes waits for its agent, and how long a no stands. */
const ANSWER_LASTS_MS = HOUR;
/** Few sites go longer than this before they ask again. */
const ELEVATED_MS = 3 * HOUR;
const WANTED = { password: 'the password', code: 'a one-time code' };

/** What is sealed with the request. */
interface Kept extends ShownConfirmation {
  /** The page itself is what the site guards. */
  isLoad: boolean;
}

/** The owner's yes to this agent's wish for this page, while it is unused. */
export async function permitFor(
  { db, signals }: RequestStore,
  lease: Lease,
  occasion: Occasion,
): Promise<Permit | undefined> {
  const isPermit = ({ need, status, outcome, closedAt, siteEpoch }: RequestRow): boolean =>
    need === keyOf(lease, occasion) &&
    status === 'done' &&
    !outcome &&
    isFresh(closedAt) &&
    siteEpoch === lease.site.epoch;
  const id = (await confirmationsOn(db, lease.site.id)).find(isPermit)?.id;
  if (!id) return undefined;
  return {
    async use() {
      const unused = db.updateTable('requests').where('id', '=', id).where('outcome', 'is', null);
      return (await unused.set({ outcome: 'sending' }).executeTakeFirst()).numUpdatedRows > 0;
    },
    async finish(setback) {
      await updateRows(db, 'requests', { id }, { outcome: setback ? 'not_sent' : 'sent', setback: setback ?? null });
      signals.notify(id);
    },
  };
}

/** Asks the login's owner, once for each agent and page. Gives what the agent is told. */
export async function askToConfirm(
  store: RequestStore,
  lease: Lease,
  occasion: Occasion,
  byHand?: string,
): Promise<KeyporterError> {
  const { site, caller } = lease;
  const { agent } = caller;
  const asks = `${site.name} asks for ${WANTED[occasion.asks]} again before it goes on. The session is fine`;
  if (!agent) return new KeyporterError('page_forbidden', `${asks}. Open that page in your own browser.`);
  const isRefusal = ({ agentId, status, closedAt }: RequestRow): boolean =>
    agentId === agent.id && status === 'declined' && isFresh(closedAt);
  if ((await confirmationsOn(store.db, site.id)).some(isRefusal))
    return new KeyporterError('request_declined', `${asks}, but the login's owner said no. Go on without this page.`);

  const kept: Kept = {
    asks: occasion.asks,
    page: pageOf(lease, occasion.url),
    step: occasion.step ? toLabel(occasion.step) : null,
    byHand: byHand ?? null,
    isLoad: occasion.isLoad,
  };
  const memberId = await ownerOf(store.db, lease);
  const need: Need = { kind: 'confirm', memberId, origin: occasion.url.origin, site, key: keyOf(lease, occasion) };
  const fresh = newId('req');
  const { id, expiresAt } = await inTransaction(store, async ({ db, sealer }) => {
    const request = await openRequest(db, caller, need, { id: fresh, admit: (tx) => ensureRoom(tx, { agent }, need) });
    const place = { id: request.id, workspaceId: request.workspaceId };
    await putRow(db, 'requestWrites', {
      ...place,
      sealed: await sealer.seal('requestWrites', place, new Secret(kept)),
    });
    return request;
  });
  const link = linkTo(store, id);
  const { host, pathname: path } = new URL(kept.page);
  if (id === fresh) {
    await store.events.emit('confirmation-asked', {
      ...{ id, link, memberId, expiresAt, path },
      site: { id: site.id, name: site.name },
      agent: { id: agent.id, name: agent.name },
      detail: `${agent.name} wants ${path} on ${site.name}, which asks for ${WANTED[kept.asks]} again.`,
    });
  }
  const answer = byHand ? 'give it by hand' : 'let Keyporter type it';
  const next =
    occasion.isLoad || byHand
      ? 'Once they have, open this page again.'
      : 'Keep the browser open and do not repeat the step. Once they have, call browser_read.';
  const detail = `${asks}, and other pages work. The login's owner has been asked to ${answer} at ${link} . Give them that link, and never ask for it yourself. ${next}`;
  return new ApprovalNeeded(detail, { id, link, host, kind: 'confirm', forUser: memberId === caller.memberId });
}

/** A session is one for all of a site's agents, but a yes is for one of them. So the others are asked about in turn. */
export async function judgePage(store: RequestStore, lease: Lease, url: URL): Promise<KeyporterError | undefined> {
  const { agent } = lease.caller;
  if (!agent || !lease.signedIn) return undefined;
  const allowed = (await confirmationsOn(store.db, lease.site.id)).filter(({ status }) => status === 'done');
  if (!allowed.some(({ agentId, outcome }) => agentId !== agent.id && outcome === 'sent')) return undefined;
  if (!url.protocol.startsWith('http')) return undefined;
  const wanted = new URL(pageOf(lease, url));
  const all = await Promise.all(allowed.map(async (request) => ({ ...request, ...(await keptOf(store, request.id)) })));
  const same = all.filter(({ page }) => samePage(wanted, new URL(page)));
  const opened = same.find(({ outcome, isLoad }) => outcome === 'sent' && isLoad);
  if (!opened || same.some(({ agentId }) => agentId === agent.id)) return undefined;
  return askToConfirm(store, lease, { asks: opened.asks, url, step: undefined, isLoad: true });
}

/** The oldest that waits for a member on a site, with its page. */
export async function openConfirmation(
  store: RequestStore,
  siteId: string,
  memberId: string,
): Promise<(RequestRow & ShownConfirmation) | undefined> {
  const open = await openOn(store.db, siteId);
  const request = open.find((each) => each.memberId === memberId);
  return request && { ...request, ...(await keptOf(store, request.id)) };
}

/** A person has given it in the live view. */
export async function closeByHand({ db, signals }: RequestStore, request: RequestRow): Promise<void> {
  // Saving the session has begun an epoch, by which the request may have lapsed a moment ago.
  await atomically(db, async (tx) => {
    await updateRows(tx, 'requests', { id: request.id }, { status: 'open', outcome: 'sent' });
    await closeRequest(tx, request, 'done');
  });
  signals.notify(request.id);
}

export async function ensureTypable(store: RequestStore, { id }: RequestRow): Promise<void> {
  const { byHand } = await keptOf(store, id);
  if (byHand)
    throw new KeyporterError('conflict', `${byHand} Give it by hand, in the live view at ${linkTo(store, id)}`);
}

export async function describeConfirmation(
  store: RequestStore,
  request: RequestRow,
): Promise<AccessRequest['confirmation']> {
  const { id, agentId, siteId, setback } = request;
  const { isLoad: _, ...shown } = await keptOf(store, id);
  const otherAgents = await store.db
    .selectFrom('grants')
    .innerJoin('agents', 'agents.id', 'grants.agentId')
    .select(['agents.id', 'agents.name'])
    .where('grants.siteId', '=', siteId)
    .where('agents.id', '!=', agentId)
    .orderBy('agents.name')
    .execute();
  return { ...shown, outcome: outcomeOf(request), setback, otherAgents };
}

function outcomeOf({ status, outcome, closedAt }: RequestRow): NonNullable<AccessRequest['confirmation']>['outcome'] {
  if (status !== 'done') return null;
  if (outcome === 'sent' || outcome === 'not_sent') return outcome === 'sent' ? 'confirmed' : 'failed';
  return isFresh(closedAt) ? 'allowed' : outcome ? 'failed' : 'unused';
}

/** Those that were answered while their effect may last. */
function confirmationsOn(db: Database, siteId: string): Promise<RequestRow[]> {
  const all = db.selectFrom('requests').selectAll().where('siteId', '=', siteId).where('kind', '=', 'confirm');
  return all.where('closedAt', '>', timestamp(-ELEVATED_MS - ANSWER_LASTS_MS)).execute();
}

async function openOn(db: Database, siteId: string): Promise<RequestRow[]> {
  const open = db
    .selectFrom('requests')
    .selectAll()
    .where((eb) => eb.and({ siteId, kind: 'confirm', status: 'open' }));
  const rows = await Promise.all((await open.orderBy('createdAt').execute()).map((row) => settle(db, row)));
  return rows.filter(({ status }) => status === 'open');
}

/** Whose password it is: who stored the login, or else brought the session. An admin cannot say yes for them. */
async function ownerOf(db: Database, { site, login, session }: Lease): Promise<string> {
  const storedBy = login?.storedBy ?? (await findRow(db, 'sessions', { id: session.address.id }))?.storedBy;
  const member = await readMember(db, storedBy ?? null);
  return member && mayEdit(member, site) ? member.id : site.creatorId;
}

async function keptOf({ db, sealer }: RequestStore, id: string): Promise<Kept> {
  return (await sealer.unseal<Kept>('requestWrites', await getRow(db, 'requestWrites', { id }))).reveal();
}

function pageOf({ redactor }: Lease, url: URL): string {
  return URL.parse(redactor.url(url.href))?.href ?? url.origin;
}

function keyOf({ caller, site }: Lease, { url, step }: Occasion): string {
  const wish = createHash('sha256').update(JSON.stringify([url.href, step]));
  return `confirm ${caller.agent?.id} ${site.id} ${wish.digest('hex')}`;
}

function isFresh(closedAt: string | null): boolean {
  return closedAt !== null && closedAt > timestamp(-ANSWER_LASTS_MS);
}
