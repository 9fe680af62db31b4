import type { conversationRoutes } from '../../contract/api/conversations.ts';
import type { Handlers } from '../handler.ts';

export const conversationHandlers: Handlers<typeof conversationRoutes> = {};
