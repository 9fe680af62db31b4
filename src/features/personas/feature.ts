import { defineFeature } from '../feature.ts';
import type { Inboxes } from '../mail/inboxes.ts';
import type { Visits } from '../runner/parts.ts';
import { personaDependents } from './dependents.ts';
import { personaHandlers } from './handlers.ts';
import { LentLogins } from './lent-logins.ts';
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
      begin(runId, persona) {
        playing.add(runId);
        const logins = new LentLogins(core.db, runId, persona);
        return {
          scope: () => logins.scope,
          play: (parts, run, task, turn) =>
            play({ ...core, inboxes }, parts, run, task, {
              ...turn,
              callTool: logins.around(turn.callTool, `${task.target}`),
            }),
          end: () => playing.delete(runId),
        };
      },
    };
    return { ...core, visits };
  },
  dependents: () => personaDependents,
  handlers: personaHandlers,
});
