import { defineFeature, type FeatureCore } from '../feature.ts';
import { memberHandlers } from './handlers.ts';
import type { DataKeys } from './records.ts';

export const membersFeature = defineFeature({
  sealed: [],
  start: (core: FeatureCore, keys: DataKeys) => ({ ...core, ...keys }),
  handlers: memberHandlers,
});
