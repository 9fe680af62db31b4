import type { mailRoutes } from '../../contract/api/mail.ts';
import type { Handlers } from '../handler.ts';

export const mailHandlers: Handlers<typeof mailRoutes> = {};
