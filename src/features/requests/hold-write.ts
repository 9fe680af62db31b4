import { KeyporterError } from '../../contract/errors.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import type { Write } from '../../contract/traffic.ts';
import { mayEdit, readMember } from '../../core/identity/members.ts';
import { judgeAgain, type Lease } from '../../core/lease/lease.ts';
import type { Claim } from '../../core/store/claims.ts';
import { type Database, findRow, updateRows } from '../../core/store/database.ts';
import type { AskedWrite } from '../../engines/session/write-parts.ts';
import { inTransaction } from '../handler.ts';
import { linkTo, type Need, openRequest, PERSON_WAIT_MS } from './records.ts';
import { keepWrite, type Picture, toShow } from './shown-write.ts';
import type { RequestRow, RequestStore } from './tables.ts';
import { abandonWrite, holdOf } from './write-outcome.ts';

/** What one agent may put before one member. Writes that were allowed do not count, since the person wanted them. */
const MOST_OPEN = 10;
const MOST_UNWANTED_IN_AN_HOUR = 60;

type WriteAnswer = Awaited<AskedWrite['answer']>;

/** Puts a write before a person, and follows the store for their answer, which any node may take. */
export async function askToSend(
  store: RequestStore,
  lease: Lease,
  write: Write,
  picture: Picture | undefined,
): Promise<AskedWrite> {
  const id = newId('req');
  const claim = await store.claims.take(holdOf(id));
  if (!claim) throw new Error('The claim on a new request is taken.');
  const request = await openWrite(store, id, lease, write, picture).catch((error: unknown) =>
    claim.release().then(() => Promise.reject(error)),
  );
  const link = linkTo(store, id);
  const { site, caller } = lease;
  await store.events.emit('write-held', {
    ...{ id, link, memberId: request.memberId, expiresAt: request.expiresAt },
    site: { id: site.id, name: site.name },
    agent: caller.agent && { id: caller.agent.id, name: caller.agent.name },
    detail: `${caller.agent?.name ?? 'An agent'} wants to send ${write.kind} to ${site.name}.`,
  });
  return { id, link, ...follow(store, request, lease, claim) };
}

async function openWrite(
  store: RequestStore,
  id: string,
  { caller, site }: Lease,
  write: Write,
  picture: Picture | undefined,
): Promise<RequestRow> {
  const principal = await readMember(store.db, caller.memberId);
  const memberId = principal && site.shared && mayEdit(principal, site) ? principal.id : site.creatorId;
  const need: Need = { kind: 'write', memberId, origin: new URL(site.url).origin, site, key: holdOf(id) };
  return inTransaction(store, async (inside) => {
    const request = await openRequest(inside.db, caller, need, {
      id,
      outcome: 'held',
      expiresAt: timestamp(PERSON_WAIT_MS),
      admit: (tx) => ensureRoom(tx, memberId, caller.agent?.id ?? null),
    });
    await keepWrite(inside, request, toShow(write), picture);
    return request;
  });
}

async function ensureRoom(db: Database, memberId: string, agentId: string | null): Promise<void> {
  const unwanted = await db
    .selectFrom('requests')
    .leftJoin('claims', 'claims.id', 'need')
    .select(['status', 'holder'])
    .where((eb) => eb.and({ memberId, agentId, kind: 'write' }))
    .where('createdAt', '>', timestamp(-3_600_000))
    .where('status', '!=', 'done')
    .execute();
  const open = unwanted.filter(({ status, holder }) => status === 'open' && holder !== null);
  if (open.length < MOST_OPEN && unwanted.length < MOST_UNWANTED_IN_AN_HOUR) return;
  throw new KeyporterError(
    'too_many_requests',
    `Nothing was sent. An agent may have ${MOST_OPEN} writes waiting, and ${MOST_UNWANTED_IN_AN_HOUR} an hour that ` +
      'are not allowed. Wait for those to be answered.',
  );
}

function follow(
  store: RequestStore,
  request: RequestRow,
  lease: Lease,
  claim: Claim,
): Pick<AskedWrite, 'answer' | 'finish'> {
  const { db, signals, log, stopping } = store;
  const { id } = request;
  const finished = new AbortController();
  const signal = AbortSignal.any([finished.signal, claim.lost, stopping]);
  let ending: Promise<void> | undefined;

  /** If the store fails here, the claim still goes, and whoever reads the request next ends it. */
  const end = (outcome: number | 'gone'): Promise<void> => {
    finished.abort();
    const known = outcome === 'gone' ? { outcome: 'not_sent' } : { outcome: 'sent', siteStatus: outcome };
    ending ??= (async () => {
      await decided;
      if (outcome !== 0) await updateRows(db, 'requests', { id, outcome: 'sending' }, known as Partial<RequestRow>);
      await abandonWrite(db, request);
    })()
      .catch(report)
      .then(claim.release)
      .then(() => signals.notify(id));
    return ending;
  };

  const decide = async (): Promise<WriteAnswer> => {
    const look = async (): Promise<RequestRow['status'] | undefined> => {
      const status = (await findRow(db, 'requests', { id }))?.status ?? 'expired';
      return status === 'open' ? undefined : status;
    };
    const status = await signals.until(id, look, { timeoutMs: PERSON_WAIT_MS, signal });
    if (status === 'declined') return 'decline';
    // A yes does not outlive the grant under which the write was made.
    if (status !== 'done' || (await judgeAgain(store, lease)) || signal.aborted) return 'expired';
    const isOurs = await updateRows(db, 'requests', { id, status, outcome: 'held' }, { outcome: 'sending' });
    return isOurs && !signal.aborted ? 'allow' : 'expired';
  };

  function report(err: unknown): 'expired' {
    if (!stopping.aborted) log.error({ err }, 'following a held write failed');
    return 'expired';
  }

  const decided = decide().catch(report);
  const answer = decided.then((given) => (given === 'allow' ? given : end('gone').then(() => given)));
  return { answer, finish: end };
}
