import { repeat } from '../../core/timers.ts';
import { defineFeature } from '../feature.ts';
import { definitionHandlers } from './definition-handlers.ts';
import { runnerDependents } from './dependents.ts';
import { dialedFetch } from './dialed-fetch.ts';
import { runHandlers } from './handlers.ts';
import { listGranted } from './list-granted.ts';
import type { RunnerParts } from './parts.ts';
import { Runner } from './runner.ts';
import type { RunnerStore } from './tables.ts';
import { deleteOldTasks } from './tasks.ts';

const SWEEP_MS = 60_000;

type Needs = Pick<RunnerParts, 'toolbox' | 'transcripts' | 'files' | 'visits' | 'alsoListed' | 'passwordsOf'> & {
  transcriptKeepMs: number;
};

export const runnerFeature = defineFeature({
  sealed: ['tasks', 'modelProviders', 'mcpServers'],
  start(core: RunnerStore, { transcriptKeepMs, ...needs }: Needs) {
    const parts: RunnerParts = { ...core, ...needs, fetch: core.closing(dialedFetch(core.dialer)).fetch };
    core.events.on('granted', (db, given) => listGranted({ ...core, db }, given));
    core.closing(repeat(core.log, 'deleting old tasks', SWEEP_MS, () => deleteOldTasks(core.db, transcriptKeepMs)));
    return { ...parts, runner: core.closing(new Runner(parts)) };
  },
  dependents: () => runnerDependents,
  handlers: { ...runHandlers, ...definitionHandlers },
});
