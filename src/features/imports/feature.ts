import { defineFeature, type FeatureCore } from '../feature.ts';
import { type ImportParts, importHandlers } from './handlers.ts';

export const importsFeature = defineFeature({
  sealed: [],
  start: (_core: FeatureCore, needs: ImportParts) => needs,
  handlers: importHandlers,
});
