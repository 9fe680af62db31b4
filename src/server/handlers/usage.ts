import type { usageRoutes } from '../../contract/api/usage.ts';
import type { Handlers } from '../../features/handler.ts';
import { countUsage } from '../usage.ts';

export const usageHandlers: Handlers<typeof usageRoutes> = {
  'GET /api/v1/usage': ({ member, query }, { db }) => countUsage(db, member, query),
};
