import { KeyporterError } from '../../contract/errors.ts';
import type { AuditEvent } from '../../core/audit/audit.ts';

/** The audit row of an answer. A no is on record as a refusal. */
export function answerEvent(status: 'done' | 'declined', about: Pick<AuditEvent, 'site' | 'detail'>): AuditEvent {
  const refusal = status === 'declined' ? new KeyporterError('request_declined', 'A person declined it.') : undefined;
  return { action: 'request.answer', ...about, refusal };
}
