import { defineFeature, type FeatureCore } from '../feature.ts';
import { addMissingIds } from './cast.ts';
import { scheduleDependents } from './dependents.ts';
import { scheduleHandlers } from './handlers.ts';
import { Scheduler } from './scheduler.ts';
import type { ScheduleParts } from './tables.ts';

export const schedulesFeature = defineFeature({
  sealed: ['schedules'],
  async start(core: FeatureCore<'schedules'>, needs: Pick<ScheduleParts, 'runner' | 'http' | 'chats'>) {
    const parts: ScheduleParts = { ...core, ...needs };
    await addMissingIds(parts);
    return { ...parts, scheduler: core.closing(new Scheduler(parts)) };
  },
  dependents: scheduleDependents,
  handlers: scheduleHandlers,
});
