import { partsOf } from '../dependents.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { oauthHandlers } from './handlers.ts';

export const oauthFeature = defineFeature({
  sealed: [],
  start: (core: FeatureCore) => core,
  dependents: () => [partsOf('tokens', ['authorizations'])],
  handlers: oauthHandlers,
});
