import type { Persona, personaRoutes } from '../../contract/api/personas.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { deleteRows } from '../../core/store/database.ts';
import { listNamed } from '../../core/store/names.ts';
import { atomic, type Handlers } from '../handler.ts';
import { addPersona, describePersona, editPersona, findEditablePersona, findPersona, resetPersona } from './records.ts';
import type { PersonaStore } from './tables.ts';

export const personaHandlers: Handlers<typeof personaRoutes, PersonaStore> = {
  'GET /api/v1/personas': async ({ member }, store) => {
    const personas = await listNamed(store.db, 'personas', member.workspaceId);
    return Promise.all(personas.map((persona) => describePersona(store, member, persona)));
  },

  'POST /api/v1/personas': atomic(async ({ member, body }, store) =>
    show(store, member, await addPersona(store, member, body)),
  ),

  'GET /api/v1/personas/{id}': ({ member, params }, store) => show(store, member, params.id),

  'PATCH /api/v1/personas/{id}': atomic(async ({ member, params, body }, store) => {
    const persona = await findEditablePersona(store.db, member, params.id);
    await editPersona(store, member, persona, body);
    return show(store, member, persona.id);
  }),

  'DELETE /api/v1/personas/{id}': async ({ member, params }, { db }) => {
    const persona = await findEditablePersona(db, member, params.id);
    return {
      subjects: [['personas', persona]],
      because: `the persona ${persona.name} was deleted`,
      async run() {
        await deleteRows(db, 'personas', { id: persona.id });
        await audit(db, callerOf(member), { action: 'persona.remove', detail: persona.name });
      },
    };
  },

  'POST /api/v1/personas/{id}/reset': async ({ member, params }, store) => {
    const persona = await findEditablePersona(store.db, member, params.id);
    return {
      subjects: [['persona-reset', persona]],
      because: `the persona ${persona.name} was reset`,
      async run() {
        await resetPersona(store.db, member, persona);
        return describePersona(store, member, persona);
      },
    };
  },
};

async function show(store: PersonaStore, member: Member, nameOrId: string): Promise<Persona> {
  return describePersona(store, member, await findPersona(store.db, member, nameOrId));
}
