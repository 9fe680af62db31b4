import type { runRoutes } from '../../contract/api/runs.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Handlers } from '../handler.ts';
import { findRun, listRuns } from './run-list.ts';

export const runHandlers: Handlers<typeof runRoutes> = {
  'GET /api/v1/runs': async ({ member, query }, { db, access }) => {
    const agentId = query.agent && (await findAgent(db, member, query.agent)).id;
    return listRuns(access, member, { ...query, agentId, scheduleId: query.schedule });
  },

  'POST /api/v1/runs': async ({ member, body }, { runner }) => ({ runs: await runner.submit(member, body) }),

  'GET /api/v1/runs/{id}': async ({ member, params, query, request }, { access, runner }) => {
    const run = await findRun(access, member, params.id);
    return query.wait > 0 ? runner.awaitEnd(run.id, { timeoutMs: query.wait * 1000, signal: request.signal }) : run;
  },

  'POST /api/v1/runs/{id}/cancel': async ({ member, params }, { access, runner }) =>
    runner.cancel(member, await findRun(access, member, params.id)),
};
