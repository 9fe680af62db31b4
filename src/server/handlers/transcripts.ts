import type { transcriptRoutes } from '../../contract/api/transcripts.ts';
import type { Handlers } from '../handler.ts';

export const transcriptHandlers: Handlers<typeof transcriptRoutes> = {};
