import type { scheduleRoutes } from '../../contract/api/schedules.ts';
import type { Handlers } from '../handler.ts';
import { addSchedule, describeSchedule, editSchedule, removeSchedule, setPaused } from './edit.ts';
import { listFirings } from './firings.ts';
import { findOwnSchedule, findSchedule, listSchedules } from './records.ts';
import { ensureFires, inWords, timesAfter } from './times.ts';

const TIMES_SHOWN = 5;

export const scheduleHandlers: Handlers<typeof scheduleRoutes> = {
  'GET /api/v1/schedules': async ({ member }, { db, access }) =>
    Promise.all((await listSchedules(db, member)).map((row) => describeSchedule(access, member, row))),

  'POST /api/v1/schedules': ({ member, body }, { runner }) => addSchedule(runner, member, body),

  'GET /api/v1/schedules/{id}': async ({ member, params }, { db, access }) =>
    describeSchedule(access, member, await findSchedule(db, member, params.id)),

  'PATCH /api/v1/schedules/{id}': async ({ member, params, body }, { db, runner }) =>
    editSchedule(runner, member, await findSchedule(db, member, params.id), body),

  'DELETE /api/v1/schedules/{id}': async ({ member, params }, { db, access }) =>
    removeSchedule(access, member, await findSchedule(db, member, params.id)),

  'POST /api/v1/schedules/{id}/pause': async ({ member, params }, { db, access }) =>
    setPaused(access, member, await findSchedule(db, member, params.id), true),

  'POST /api/v1/schedules/{id}/resume': async ({ member, params }, { db, access }) =>
    setPaused(access, member, await findOwnSchedule(db, member, params.id), false),

  'POST /api/v1/schedules/{id}/run': async ({ member, params }, { db, scheduler }) =>
    scheduler.runNow(member, await findOwnSchedule(db, member, params.id)),

  'GET /api/v1/schedules/{id}/firings': async ({ member, params, query }, { db, access }) =>
    listFirings(access, await findOwnSchedule(db, member, params.id), query.limit),

  'GET /api/v1/schedule-times': async ({ query }) => {
    ensureFires(query);
    return { when: inWords(query), next: timesAfter(query, new Date(), TIMES_SHOWN) };
  },
};
