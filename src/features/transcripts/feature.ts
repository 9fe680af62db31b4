import { partsOf } from '../dependents.ts';
import { defineFeature } from '../feature.ts';
import { transcriptHandlers } from './handlers.ts';
import type { TranscriptStore } from './tables.ts';
import { Transcripts } from './transcripts.ts';

export const transcriptsFeature = defineFeature({
  sealed: ['transcriptParts', 'pictures'],
  start: (core: TranscriptStore, settings: { transcriptKeepMs: number }) => ({
    db: core.db,
    transcripts: core.closing(new Transcripts(core, settings)),
  }),
  dependents: () => [partsOf('runs', ['transcriptParts', 'pictures'])],
  handlers: transcriptHandlers,
});
