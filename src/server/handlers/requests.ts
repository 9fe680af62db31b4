import type { requestRoutes } from '../../contract/api/requests.ts';
import type { Handlers } from '../handler.ts';

export const requestHandlers: Handlers<typeof requestRoutes> = {};
