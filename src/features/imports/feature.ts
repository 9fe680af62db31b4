import { defineFeature, type FeatureCore } from '../feature.ts';
import { tryLoginAnswers } from '../requests/login-answers.ts';
import { type ImportParts, importHandlers } from './handlers.ts';

export const importsFeature = defineFeature({
  sealed: [],
  start(_core: FeatureCore, needs: ImportParts) {
    tryLoginAnswers(needs);
    return needs;
  },
  handlers: importHandlers,
});
