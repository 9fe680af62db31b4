import { defineFeature } from '../feature.ts';
import type { Inboxes } from '../mail/inboxes.ts';
import type { Visits } from '../runner/parts.ts';
import { personaHandlers } from './handlers.ts';
import { keepToPersonas } from './own-agent.ts';
import { play } from './play.ts';
import type { PersonaStore } from './tables.ts';
import { planVisits } from './visit.ts';

export const personasFeature = defineFeature({
  sealed: ['personas', 'personaAccounts'],
  start(core: PersonaStore, { inboxes }: { inboxes: Inboxes }) {
    const playing = new Set<string | null>();
    core.narrowers.push(keepToPersonas(core.db, playing));
    const visits: Visits = {
      plan: (...request) => planVisits(core, ...request),
      play: (...turn) => play({ ...core, inboxes }, ...turn),
      begin(runId, { id, persistent, siteIds, loginSiteIds }) {
        playing.add(runId);
        const scope = { sites: siteIds, logins: loginSiteIds, stateHolder: persistent ? id : runId };
        return { scope, end: () => playing.delete(runId) };
      },
    };
    return { ...core, visits };
  },
  handlers: personaHandlers,
});
