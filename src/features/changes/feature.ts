import { deleteRows } from '../../core/store/database.ts';
import { repeat } from '../../core/timers.ts';
import type { LastReads } from '../../tools/tool.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { changeDependents } from './dependents.ts';
import { forgetOldReads, lastReadsIn } from './records.ts';

const SWEEP_MS = 10 * 60_000;

export const changesFeature = defineFeature({
  sealed: ['lastReads'],
  start(core: FeatureCore<'lastReads'>, _: undefined): LastReads {
    core.events.on('site-revoked', (tx, site) => deleteRows(tx, 'lastReads', { siteId: site.id }));
    core.closing(repeat(core.log, 'forgetting old reads', SWEEP_MS, () => forgetOldReads(core.db)));
    return lastReadsIn(core);
  },
  dependents: () => changeDependents,
  handlers: {},
});
