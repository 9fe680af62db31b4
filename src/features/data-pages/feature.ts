import { deleteRows } from '../../core/store/database.ts';
import type { DataPages } from '../../engines/engines.ts';
import { partsOf } from '../dependents.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { dataPagesIn } from './records.ts';

export const dataPagesFeature = defineFeature({
  sealed: ['dataPages'],
  start(core: FeatureCore<'dataPages'>, _: undefined): DataPages {
    core.events.on('site-revoked', (tx, { id }) => deleteRows(tx, 'dataPages', { id }));
    return dataPagesIn(core);
  },
  dependents: () => [partsOf('sites', ['dataPages'])],
  handlers: {},
});
