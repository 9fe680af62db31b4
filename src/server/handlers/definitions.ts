import type { definitionRoutes } from '../../contract/api/definitions.ts';
import type { Handlers } from '../handler.ts';

export const definitionHandlers: Handlers<typeof definitionRoutes> = {};
