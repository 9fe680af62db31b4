import { repeat } from '../../core/timers.ts';
import { defineFeature } from '../feature.ts';
import { requestDependents } from './dependents.ts';
import { closeGranted } from './granted.ts';
import { requestHandlers } from './handlers.ts';
import { closeRequest, openSignInRequests } from './records.ts';
import { deleteOldPictures } from './shown-write.ts';
import { REQUEST_SEALED, type RequestParts, type RequestStore } from './tables.ts';
import { deleteOldOffers } from './write-kinds.ts';

const SWEEP_MS = 3_600_000;

export const requestsFeature = defineFeature({
  sealed: [...REQUEST_SEALED],
  start(core: RequestStore, needs: Pick<RequestParts, 'isHeld' | 'listedIn'>): RequestParts {
    core.events.on('site-signed-in', async (tx, site) => {
      for (const request of await openSignInRequests(tx, site.id)) await closeRequest(tx, request, 'done');
    });
    core.events.on('granted', (db, { agent }) => closeGranted({ ...needs, db }, agent));
    core.events.on('sites-listed', (db, agent) => closeGranted({ ...needs, db }, agent));
    const sweep = (): Promise<void> => deleteOldPictures(core).then(() => deleteOldOffers(core));
    core.closing(repeat(core.log, 'deleting old pictures and stopped writes', SWEEP_MS, sweep));
    return { ...core, ...needs };
  },
  dependents: () => requestDependents,
  handlers: requestHandlers,
});
