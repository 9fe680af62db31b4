import type { usageRoutes } from '../../contract/api/usage.ts';
import { countUsage } from '../../records/usage.ts';
import type { Handlers } from '../handler.ts';

export const usageHandlers: Handlers<typeof usageRoutes> = {
  'GET /api/v1/usage': ({ member, query }, { db }) => countUsage(db, member, query),
};
