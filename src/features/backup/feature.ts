import { defineFeature, type FeatureCore } from '../feature.ts';
import type { BackupParts } from './format.ts';
import { backupHandlers } from './handlers.ts';

export const backupFeature = defineFeature({
  sealed: [],
  start: (core: FeatureCore, needs: Pick<BackupParts, 'wrapKey'>): BackupParts => ({ ...core, ...needs }),
  handlers: backupHandlers,
});
