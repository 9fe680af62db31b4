import type { usageRoutes } from '../../contract/api/usage.ts';
import type { Handlers } from '../handler.ts';

export const usageHandlers: Handlers<typeof usageRoutes> = {};
