import { repeat } from '../../core/timers.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { fileDependents } from './dependents.ts';
import { fileHandlers } from './handlers.ts';
import { sweepFiles } from './removal.ts';
import type { FileSettings, FileStore } from './tables.ts';

const SWEEP_MS = 60_000;

export const filesFeature = defineFeature({
  sealed: ['files', 'fileParts'],
  start(core: FeatureCore<'files' | 'fileParts'>, settings: FileSettings): FileStore {
    const store = { ...core, ...settings };
    const everyMs = Math.min(SWEEP_MS, settings.fileKeepMs);
    core.closing(repeat(core.log, 'deleting old files', everyMs, () => sweepFiles(store)));
    return store;
  },
  dependents: () => fileDependents,
  handlers: fileHandlers,
});
