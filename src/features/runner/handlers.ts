import type { runRoutes } from '../../contract/api/runs.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Handlers } from '../handler.ts';
import { eventStream, resumePosition } from '../http/event-stream.ts';
import { followRun } from './follow.ts';
import type { RunnerParts } from './parts.ts';
import { findRun, listRuns } from './run-list.ts';
import type { Runner } from './runner.ts';

export const runHandlers: Handlers<typeof runRoutes, RunnerParts & { runner: Runner }> = {
  'GET /api/v1/runs': async ({ member, query }, parts) => {
    const agentId = query.agent && (await findAgent(parts.db, member, query.agent)).id;
    return listRuns(parts, member, { ...query, agentId, scheduleId: query.schedule });
  },

  'POST /api/v1/runs': async ({ member, body }, { runner }) => ({ runs: await runner.submit(member, body) }),

  'GET /api/v1/runs/{id}': async ({ member, params, query, request }, parts) => {
    const run = await findRun(parts, member, params.id);
    return query.wait > 0
      ? parts.runner.awaitEnd(run.id, { timeoutMs: query.wait * 1000, signal: request.signal })
      : run;
  },

  'POST /api/v1/runs/{id}/cancel': async ({ member, params }, parts) =>
    parts.runner.cancel(member, await findRun(parts, member, params.id)),

  'GET /api/v1/runs/{id}/events': async (call, parts) => {
    const run = await findRun(parts, call.member, call.params.id);
    return eventStream(followRun(parts, call, run, resumePosition(call), call.request.signal));
  },
};
