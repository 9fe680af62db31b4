import type { oauthRoutes } from '../../contract/api/oauth.ts';
import type { Handlers } from '../handler.ts';

export const oauthHandlers: Handlers<typeof oauthRoutes> = {};
