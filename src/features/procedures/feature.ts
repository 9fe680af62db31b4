import { defineFeature, type FeatureCore } from '../feature.ts';
import { procedureDependents } from './dependents.ts';
import { nameInGrant } from './granted.ts';
import { procedureHandlers } from './handlers.ts';
import { shelfOf } from './shelf.ts';

export const proceduresFeature = defineFeature({
  sealed: ['procedures'],
  start(core: FeatureCore<'procedures'>, _: undefined) {
    core.events.on('granted', nameInGrant);
    return { ...core, shelf: shelfOf(core) };
  },
  dependents: () => procedureDependents,
  handlers: procedureHandlers,
});
