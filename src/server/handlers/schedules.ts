import type { scheduleRoutes } from '../../contract/api/schedules.ts';
import type { Handlers } from '../handler.ts';

export const scheduleHandlers: Handlers<typeof scheduleRoutes> = {};
