import type { runRoutes } from '../../contract/api/runs.ts';
import { listRuns } from '../../records/runs.ts';
import type { Handlers } from '../handler.ts';

export const runHandlers: Handlers<typeof runRoutes> = {
  'GET /api/v1/runs': ({ member, query }, { db }) => listRuns(db, member, query),
};
