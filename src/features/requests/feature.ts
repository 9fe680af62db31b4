import { defineFeature, type FeatureCore } from '../feature.ts';
import { requestHandlers } from './handlers.ts';
import { closeRequest, openSignInRequests } from './records.ts';
import type { RequestParts } from './tables.ts';

export const requestsFeature = defineFeature({
  sealed: ['requestCodes'],
  start(core: FeatureCore<'requestCodes'>, needs: Pick<RequestParts, 'isHeld'>): RequestParts {
    core.events.on('site-signed-in', async (tx, site) => {
      for (const request of await openSignInRequests(tx, site.id)) await closeRequest(tx, request, 'done');
    });
    return { ...core, ...needs };
  },
  handlers: requestHandlers,
});
