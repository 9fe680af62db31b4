import type { channelRoutes } from '../../contract/api/channels.ts';
import type { Handlers } from '../handler.ts';

export const channelHandlers: Handlers<typeof channelRoutes> = {};
