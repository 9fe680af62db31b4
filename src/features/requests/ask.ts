import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import { readMember } from '../../core/identity/members.ts';
import { withScope } from '../../core/lease/find.ts';
import { findGrant } from '../../core/sites/grants.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { AskedAccess } from '../../tools/request-access.ts';
import type { Run } from '../../tools/runs/run.ts';
import { endInWords } from './after-write.ts';
import { type Asker, findNeed } from './need.ts';
import { numberOf } from './push-number.ts';
import { latestRequest, linkTo, type Need, openRequest, settle } from './records.ts';
import type { RequestRow, RequestStore } from './tables.ts';
import { isPending } from './write-outcome.ts';

const HOUR = 3_600_000;
/** What one agent may put before one member. */
const MOST_OPEN = 10;
const MOST_IN_AN_HOUR = 30;
const LONGEST_REASON = 300;

/**
 * Asks a person for whatever stands between an agent and a URL, or says how the earlier request for it stands.
 * Asking changes no site and no grant. Gives nothing if nothing is missing.
 */
export async function askFor(core: Core, run: Run, url: URL, reason: string | null): Promise<AskedAccess | undefined> {
  const request = await findOrOpen(core, run, url, reason);
  return request && askedOf(core, run, request);
}

/** The same for an agent that has to tell its user, who sees no card. */
export async function askWithNumber(
  parts: RequestStore,
  run: Run,
  url: URL,
  reason: string | null,
): Promise<AskedAccess | undefined> {
  const request = await findOrOpen(parts, run, url, reason);
  return request && { ...askedOf(parts, run, request), number: await numberOf(parts, request) };
}

/** A request as its run is told of it. */
export function askedOf(core: Core, run: Run, request: RequestRow): AskedAccess {
  const { id, kind, status, origin, memberId, access } = request;
  const forUser = memberId === run.caller.memberId;
  const ending = kind === 'write' && status !== 'open' ? endInWords(request) : undefined;
  return { id, kind, status, host: new URL(origin).host, link: linkTo(core, id), forUser, access, ending };
}

async function findOrOpen(core: Core, run: Run, url: URL, reason: string | null): Promise<RequestRow | undefined> {
  const { db } = core;
  const { conversation } = run.options;
  const caller = { ...(await withScope(core, run.caller)), agent: run.caller.agent };
  const member = await readMember(db, caller.memberId);
  if (!member) {
    throw new KeyporterError(
      'forbidden',
      'This run acts for a visitor, who cannot allow anything. Use the listed sites.',
    );
  }
  const { need, usable } = await findNeed(core, { caller, member, conversation }, url);
  const write = usable && (await unheardWrite(db, caller, usable));
  if (write) return write;
  const confirmation = usable && (await unheardConfirmation(db, caller, usable));
  if (confirmation) return confirmation;
  if (need && conversation?.noForms) throw conversation.noForms;
  const earlier = need && (await latestRequest(db, need));
  if (earlier?.status === 'open') return earlier;
  const answered = usable && (await untriedAnswer(db, caller, usable));
  if (answered || !need) return answered;
  if (earlier?.status === 'declined' && `${earlier.closedAt}` > timestamp(-HOUR)) {
    // Whoever said no and then writes again may have changed their mind.
    const wroteAt = earlier.memberId === member.id ? await conversation?.wroteAt() : undefined;
    if (`${earlier.closedAt}` >= (wroteAt ?? '')) return earlier;
  }
  return openRequest(db, caller, need, {
    reason: reason && plainLine(reason),
    conversationId: conversation?.id,
    admit: (tx) => ensureRoom(tx, caller, need),
  });
}

/** The run's latest request there, if it is a write that waits, or if the agent has not looked at the site since it ended. */
async function unheardWrite(db: Database, caller: Asker['caller'], site: SiteRecord): Promise<RequestRow | undefined> {
  const latest = await db
    .selectFrom('requests')
    .selectAll()
    .where((eb) => eb.and({ siteId: site.id, runId: caller.runId }))
    .orderBy('createdAt', 'desc')
    .limit(1)
    .executeTakeFirst();
  const request = latest?.kind === 'write' ? await settle(db, latest) : undefined;
  if (!request || isPending(request)) return request;
  return (await findGrant(db, caller.agent.id, site.id))?.calledAt ? undefined : request;
}

/** The agent's latest wish there for a confirmation, while that waits, or if it has not tried the site since the answer. */
async function unheardConfirmation(
  db: Database,
  { agent }: Asker['caller'],
  site: SiteRecord,
): Promise<RequestRow | undefined> {
  const theirs = db
    .selectFrom('requests')
    .selectAll()
    .where((eb) => eb.and({ siteId: site.id, agentId: agent.id }));
  const latest = await theirs.orderBy('createdAt', 'desc').limit(1).executeTakeFirst();
  const request = latest?.kind === 'confirm' ? await settle(db, latest) : undefined;
  if (!request || request.status === 'expired') return undefined;
  const grant = await findGrant(db, agent.id, site.id);
  // A refusal since then is what the agent asks about.
  if ((grant?.refusedAt ?? '') > request.createdAt) return undefined;
  return request.status === 'open' || !grant?.calledAt ? request : undefined;
}

/** An agent that asks again without having tried the site wants to hear the answer, and not to ask for more. */
async function untriedAnswer(db: Database, caller: Asker['caller'], site: SiteRecord): Promise<RequestRow | undefined> {
  const theirs = { workspaceId: caller.workspaceId, siteId: site.id, agentId: caller.agent.id };
  if ((await findGrant(db, caller.agent.id, site.id))?.calledAt) return undefined;
  return db
    .selectFrom('requests')
    .selectAll()
    .where((eb) => eb.and({ ...theirs, status: 'done' }))
    .where('kind', '!=', 'write')
    .orderBy('closedAt', 'desc')
    .limit(1)
    .executeTakeFirst();
}

export async function ensureRoom(
  db: Database,
  { agent }: Pick<Asker['caller'], 'agent'>,
  { memberId }: Need,
): Promise<void> {
  const [now, hourAgo] = [timestamp(), timestamp(-HOUR)];
  const unexpired = await db
    .selectFrom('requests')
    .select(['status', 'createdAt'])
    .where((eb) => eb.and({ memberId, agentId: agent.id }))
    .where('kind', '!=', 'write')
    .where('expiresAt', '>', now)
    .execute();
  const open = unexpired.filter(({ status }) => status === 'open');
  const recent = unexpired.filter(({ createdAt }) => createdAt > hourAgo);
  if (open.length < MOST_OPEN && recent.length < MOST_IN_AN_HOUR) return;
  throw new KeyporterError(
    'too_many_requests',
    `An agent may have ${MOST_OPEN} requests open, and make ${MOST_IN_AN_HOUR} an hour. Wait for those to be answered.`,
  );
}

/** One short line, without the invisible characters that could reorder or hide what stands around it. */
function plainLine(reason: string): string {
  const line = reason.replace(/\p{Cf}/gu, '').replace(/[\p{Cc}\s]+/gu, ' ');
  return [...line.trim()].slice(0, LONGEST_REASON).join('');
}
