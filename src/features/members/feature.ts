import { defineFeature, type FeatureCore } from '../feature.ts';
import { memberDependents } from './dependents.ts';
import { memberHandlers } from './handlers.ts';
import type { DataKeys } from './records.ts';

export const membersFeature = defineFeature({
  sealed: [],
  start: (core: FeatureCore, keys: DataKeys) => ({ ...core, ...keys }),
  dependents: () => memberDependents,
  handlers: memberHandlers,
});
