import type { operationRoutes } from '../../contract/api/operations.ts';
import type { systemRoutes } from '../../contract/api/system.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { examine } from '../../contract/examine.ts';
import { Secret } from '../../contract/secret.ts';
import { verifyAudit } from '../../core/audit/verify.ts';
import type { KeyedStore } from '../../core/keys/keyring.ts';
import { rotateKeys } from '../../core/keys/rotate.ts';
import { describeKeys } from '../../core/keys/rotate-master.ts';
import { countRows } from '../../core/store/database.ts';
import { hashToken } from '../../core/vault/token.ts';
import type { Handlers } from '../../features/handler.ts';
import { download } from '../../features/http/download.ts';
import type { HttpProxy } from '../../features/network/http-proxy.ts';
import { exportAudit } from '../audit-export.ts';
import { authenticate } from '../authenticate.ts';
import type { GatewayParts } from '../gateway-parts.ts';
import { metricsResponse } from '../metrics.ts';
import { withIds } from './audit.ts';

const EXPORT_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv; charset=utf-8' };

type Routes = typeof operationRoutes & Pick<typeof systemRoutes, 'GET /api/v1/doctor'>;
type Parts = GatewayParts & KeyedStore & { proxy: HttpProxy | undefined; proxyNotice: string | undefined };

/** The operator's routes. They are the only ones that are given the keyring. */
export const operationHandlers: Handlers<Routes, Parts> = {
  'GET /readyz': async (_call, { keyring, stopping }) => {
    if (stopping.aborted) throw new KeyporterError('shutting_down', 'This node is stopping. Send calls to another.');
    await keyring.verify();
    return { ready: true };
  },

  'GET /metrics': async ({ request, remoteAddress }, { db, metricsToken }) => {
    const header = request.headers.get('authorization') ?? undefined;
    const given = new Secret(header?.replace(/^bearer +/i, '') ?? '');
    const isScraper = metricsToken && hashToken(given) === hashToken(metricsToken);
    if (!isScraper) await authenticate(db, header, 'owner', remoteAddress);
    return metricsResponse(db);
  },

  'GET /api/v1/doctor': (_call, { db, keyring, browsers, proxy, proxyNotice }) =>
    Promise.all([
      examine('database', async () => `answers, with ${await countRows(db.selectFrom('sites'))} sites`),
      examine('vault', () => keyring.verify().then(() => 'the master key opens it')),
      examine('browser', () => browsers.examine()),
      ...(proxy ? [examine('proxy', () => proxy.check())] : []),
      ...(proxyNotice ? [examine('proxy', () => proxyNotice)] : []),
    ]),

  'GET /api/v1/keys': (_call, store) => describeKeys(store),

  'POST /api/v1/keys/rotate': ({ member, body }, store) => rotateKeys(store, member, body),

  'GET /api/v1/audit/verify': ({ query }, store) => verifyAudit(store, query.head),

  'GET /api/v1/audit/export': async ({ member, query }, { db, log }) =>
    download(exportAudit(db, member, await withIds(db, member, query)), EXPORT_TYPES[query.format], log),
};
