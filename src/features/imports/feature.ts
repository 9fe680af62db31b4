import type { FeatureCore } from '../feature.ts';
import { defineFeature } from '../feature.ts';
import type { ImportParts } from './handlers.ts';
import { importHandlers } from './handlers.ts';

export const importsFeature = defineFeature({
  sealed: [],
  start: (_core: FeatureCore, needs: ImportParts) => needs,
  handlers: importHandlers,
});
