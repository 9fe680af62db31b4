import { defineFeature, type FeatureCore } from '../feature.ts';
import { oauthHandlers } from './handlers.ts';

export const oauthFeature = defineFeature({ sealed: [], start: (core: FeatureCore) => core, handlers: oauthHandlers });
