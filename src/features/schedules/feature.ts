import { defineFeature, type FeatureCore } from '../feature.ts';
import { scheduleHandlers } from './handlers.ts';
import { Scheduler } from './scheduler.ts';
import type { ScheduleParts } from './tables.ts';

export const schedulesFeature = defineFeature({
  sealed: ['schedules'],
  start(core: FeatureCore<'schedules'>, needs: Pick<ScheduleParts, 'runner' | 'http'>) {
    const parts: ScheduleParts = { ...core, ...needs };
    return { ...parts, scheduler: core.closing(new Scheduler(parts)) };
  },
  handlers: scheduleHandlers,
});
