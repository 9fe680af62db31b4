import type { captureRoutes } from '../../contract/api/capture.ts';
import type { Handlers } from '../handler.ts';

export const captureHandlers: Handlers<typeof captureRoutes> = {};
