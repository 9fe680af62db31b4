import type { operationRoutes } from '../../contract/api/operations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import { verifyAudit } from '../../core/audit/verify.ts';
import { rotateKeys } from '../../core/keys/rotate.ts';
import { describeKeys } from '../../core/keys/rotate-master.ts';
import { hashToken } from '../../core/vault/token.ts';
import { writeBackup } from '../../features/backup/format.ts';
import type { Handlers } from '../../features/handler.ts';
import { download } from '../../features/http/download.ts';
import { exportAudit } from '../audit-export.ts';
import { authenticate } from '../authenticate.ts';
import { withIds } from './audit.ts';

const EXPORT_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv; charset=utf-8' };

export const operationHandlers: Handlers<typeof operationRoutes> = {
  'GET /readyz': async (_call, { access, health }) => {
    if (health.stopping) throw new KeyporterError('shutting_down', 'This node is stopping. Send calls to another.');
    await access.keyring.verify();
    return { ready: true };
  },

  'GET /metrics': async ({ request, remoteAddress }, parts) => {
    const header = request.headers.get('authorization') ?? undefined;
    const given = new Secret(header?.replace(/^bearer +/i, '') ?? '');
    const { metricsToken } = parts.health;
    const isScraper = metricsToken && hashToken(given) === hashToken(metricsToken);
    if (!isScraper) await authenticate(parts.db, header, 'owner', remoteAddress);
    return (await import('../prometheus.ts')).metricsResponse(parts);
  },

  'GET /api/v1/keys': (_call, { access }) => describeKeys(access),

  'POST /api/v1/keys/rotate': ({ member, body }, { access }) => rotateKeys(access, member, body),

  'GET /api/v1/backup': async ({ member }, { db, access }) => {
    // A full disk is when a backup is wanted most, so one that cannot be recorded is still given.
    await audit(db, callerOf(member), { action: 'backup' }).catch((err) =>
      access.log.error({ err }, 'backup not recorded'),
    );
    return download(writeBackup(access), 'application/octet-stream', access.log);
  },

  'GET /api/v1/audit/verify': ({ query }, { access }) => verifyAudit(access, query.head),

  'GET /api/v1/audit/export': async ({ member, query }, { db, access }) =>
    download(exportAudit(db, member, await withIds(db, member, query)), EXPORT_TYPES[query.format], access.log),
};
