import { partsOf } from '../dependents.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { isSignInKind } from '../requests/records.ts';
import { liveViewHandlers } from './handlers.ts';
import { type LiveParts, LiveViews } from './live-views.ts';

export const liveViewFeature = defineFeature({
  sealed: [],
  start(core: FeatureCore, needs: Omit<LiveParts, 'live'>): LiveParts {
    const live = core.closing(new LiveViews());
    core.events.on('request-declined', ({ kind, memberId, siteId }) => {
      const view = (isSignInKind(kind) || kind === 'confirm') && live.onSite(memberId, `${siteId}`);
      return view && live.end(view);
    });
    return { ...needs, live };
  },
  dependents: () => [partsOf('members', ['liveViews']), partsOf('sites', ['liveViews'])],
  handlers: liveViewHandlers,
});
