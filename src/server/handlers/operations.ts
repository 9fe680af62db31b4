import type { operationRoutes } from '../../contract/api/operations.ts';
import type { Handlers } from '../handler.ts';

export const operationHandlers: Handlers<typeof operationRoutes> = {};
