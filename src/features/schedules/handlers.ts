import type { scheduleRoutes } from '../../contract/api/schedules.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf } from '../../core/identity/members.ts';
import { deleteRows } from '../../core/store/database.ts';
import type { Handlers } from '../handler.ts';
import { addSchedule, describeSchedule, editSchedule, setPaused } from './edit.ts';
import { listFirings } from './firings.ts';
import { findOwnSchedule, findSchedule, schedulesSeenBy } from './records.ts';
import type { Scheduler } from './scheduler.ts';
import type { ScheduleParts } from './tables.ts';
import { ensureFires, inWords, timesAfter } from './times.ts';

const TIMES_SHOWN = 5;

export const scheduleHandlers: Handlers<typeof scheduleRoutes, ScheduleParts & { scheduler: Scheduler }> = {
  'GET /api/v1/schedules': async ({ member }, parts) => {
    const rows = await schedulesSeenBy(parts.db, member).orderBy('nameKey').execute();
    return Promise.all(rows.map((row) => describeSchedule(parts, member, row)));
  },

  'POST /api/v1/schedules': ({ member, body }, parts) => addSchedule(parts, member, body),

  'GET /api/v1/schedules/{id}': async ({ member, params }, parts) =>
    describeSchedule(parts, member, await findSchedule(parts.db, member, params.id)),

  'PATCH /api/v1/schedules/{id}': async ({ member, params, body }, parts) =>
    editSchedule(parts, member, await findSchedule(parts.db, member, params.id), body),

  'DELETE /api/v1/schedules/{id}': async ({ member, params }, { db }) => {
    const { id, name } = await findSchedule(db, member, params.id);
    return {
      subjects: [['schedules', { id }]],
      because: 'the schedule was deleted',
      async run() {
        await deleteRows(db, 'schedules', { id });
        await audit(db, callerOf(member), { action: 'schedule.remove', detail: name });
      },
    };
  },

  'POST /api/v1/schedules/{id}/pause': async ({ member, params }, parts) =>
    setPaused(parts, member, await findSchedule(parts.db, member, params.id), true),

  'POST /api/v1/schedules/{id}/resume': async ({ member, params }, parts) =>
    setPaused(parts, member, await findOwnSchedule(parts.db, member, params.id), false),

  'POST /api/v1/schedules/{id}/run': async ({ member, params }, parts) =>
    parts.scheduler.runNow(member, await findOwnSchedule(parts.db, member, params.id)),

  'GET /api/v1/schedules/{id}/firings': async ({ member, params, query }, parts) =>
    listFirings(parts, await findOwnSchedule(parts.db, member, params.id), query.limit),

  'GET /api/v1/schedule-times': async ({ query }) => {
    ensureFires(query);
    return { when: inWords(query), next: timesAfter(query, new Date(), TIMES_SHOWN) };
  },
};
