import type { Answer } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import { inTransaction } from '../handler.ts';
import { answerEvent } from './answer-record.ts';
import { readRequest } from './records.ts';
import { writeOf } from './shown-write.ts';
import type { RequestRow, RequestStore } from './tables.ts';
import { allowKind } from './write-kinds.ts';
import { closeWrite, isPending } from './write-outcome.ts';

/** Long enough for most sites, so that the reply to a yes can say what came of it. */
const OUTCOME_WAIT_MS = 3000;

/** Stores the first answer to a write. The node that holds it then sends or drops it. */
export async function answerWrite(
  store: RequestStore,
  member: Member,
  request: RequestRow,
  answer: Answer,
): Promise<void> {
  const { id, agentId, siteId } = request;
  const status = answer.answer === 'allow' ? 'done' : 'declined';
  await inTransaction(store, async (inside) => {
    const site = await findEditableSite(inside.db, member, `${siteId}`);
    const agent = await findAgent(inside.db, member, `${agentId}`);
    const write = await writeOf(inside, id);
    if (!(await closeWrite(inside.db, request, status))) throw noLongerOpen(request);
    if (answer.answer === 'allow' && answer.always) await allowKind(inside, member, { agent, site }, write);
    const detail = `write: ${status === 'done' ? 'allowed' : status} ${write.kind}`;
    await audit(inside.db, callerOf(member, agent), answerEvent(status, { site, detail }));
  });
  store.signals.notify(id);
  const hasEnded = async (): Promise<true | undefined> => {
    const now = await readRequest(store.db, id);
    return !(now && isPending(now)) || undefined;
  };
  await store.signals.until(id, hasEnded, { timeoutMs: OUTCOME_WAIT_MS, signal: store.stopping });
}

function noLongerOpen({ status }: RequestRow): KeyporterError {
  return new KeyporterError(
    'request_closed',
    status === 'expired'
      ? 'This write was not sent, and no longer can be: its time ran out, its page closed or the gateway restarted. ' +
          'Have the agent do the step again.'
      : 'This write is no longer waiting for an answer. Open the request to see what came of it.',
  );
}
