import { defineFeature, type FeatureCore } from '../feature.ts';
import { ofAgents } from './of-agents.ts';
import { ofMembers } from './of-members.ts';
import { ofSites } from './of-sites.ts';

/** Speaks for the tables below the features, whose owners know nothing of rules. */
export const removalsFeature = defineFeature({
  sealed: [],
  start: (core: FeatureCore) => core,
  handlers: {},
  dependents: () => [...ofAgents, ...ofSites, ...ofMembers],
});
