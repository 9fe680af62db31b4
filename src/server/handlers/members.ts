import type { memberRoutes } from '../../contract/api/members.ts';
import type { Handlers } from '../handler.ts';

export const memberHandlers: Handlers<typeof memberRoutes> = {};
