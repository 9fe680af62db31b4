import type { backupRoutes } from '../../contract/api/operations.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf } from '../../core/identity/members.ts';
import type { Handlers } from '../handler.ts';
import { download } from '../http/download.ts';
import { type BackupParts, writeBackup } from './format.ts';

export const backupHandlers: Handlers<typeof backupRoutes, BackupParts> = {
  'GET /api/v1/backup': async ({ member }, parts) => {
    const { db, log } = parts;
    // A full disk is when a backup is wanted most, so one that cannot be recorded is still given.
    await audit(db, callerOf(member), { action: 'backup' }).catch((err) => log.error({ err }, 'backup not recorded'));
    return download(writeBackup(parts), 'application/octet-stream', log);
  },
};
