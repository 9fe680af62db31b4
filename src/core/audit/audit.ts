import type { Named } from '../../contract/api/route.ts';
import type { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Caller } from '../policy/lease.ts';
import type { Database } from '../store/database.ts';
import { auditWriterOf } from './writer.ts';

const DETAIL_LENGTH = 500;

export interface AuditEvent {
  action: string;
  site?: (Named & { shared: boolean; creatorId: string; veiledName?: string }) | undefined;
  /** Already masked. */
  detail?: string | undefined;
  refusal?: KeyporterError | undefined;
}

export async function audit(
  db: Database,
  caller: Caller,
  { action, site, detail, refusal }: AuditEvent,
): Promise<void> {
  await auditWriterOf(db).write(db, {
    at: timestamp(),
    workspaceId: caller.workspaceId,
    action,
    decision: refusal ? 'refused' : 'allowed',
    reason: refusal?.code ?? null,
    detail: storable(detail),
    memberId: caller.memberId,
    agentId: caller.agent?.id ?? null,
    agentName: storable(caller.agent?.name),
    runId: caller.runId,
    siteId: site?.id ?? null,
    siteName: storable(site?.veiledName ?? site?.name),
    privateTo: site && !site.shared ? site.creatorId : null,
  });
}

/** Text as both databases give it back, or its mark would not match: without NUL or half a surrogate pair. */
function storable(text: string | undefined): string | null {
  return text?.slice(0, DETAIL_LENGTH).replace(/[\0\p{Cs}]/gu, '\uFFFD') ?? null;
}
