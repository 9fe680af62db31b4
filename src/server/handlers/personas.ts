import type { personaRoutes } from '../../contract/api/personas.ts';
import type { Handlers } from '../handler.ts';

export const personaHandlers: Handlers<typeof personaRoutes> = {};
