import { deleteRows } from '../../core/store/database.ts';
import { partsOf } from '../dependents.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { isSignInKind } from '../requests/records.ts';
import { liveViewHandlers } from './handlers.ts';
import { type LiveParts, LiveViews } from './live-views.ts';

export const liveViewFeature = defineFeature({
  sealed: ['signInSteps'],
  start(core: FeatureCore<'signInSteps'>, needs: Omit<LiveParts, 'live' | 'sealer'>): LiveParts {
    const live = core.closing(new LiveViews());
    core.events.on('request-declined', ({ kind, memberId, siteId }) => {
      const view = (isSignInKind(kind) || kind === 'confirm') && live.onSite(memberId, `${siteId}`);
      return view && live.end(view);
    });
    core.events.on('site-revoked', (tx, { id }) => deleteRows(tx, 'signInSteps', { id }));
    return { ...needs, live, sealer: core.sealer };
  },
  dependents: () => (['members', 'sites'] as const).map((parent) => partsOf(parent, ['liveViews', 'signInSteps'])),
  handlers: liveViewHandlers,
});
