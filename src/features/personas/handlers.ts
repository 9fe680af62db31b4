import type { Persona, personaRoutes } from '../../contract/api/personas.ts';
import type { Access } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Handlers } from '../handler.ts';
import {
  addPersona,
  describePersona,
  editPersona,
  findEditablePersona,
  findPersona,
  listPersonas,
  removePersona,
  resetPersona,
} from './records.ts';

export const personaHandlers: Handlers<typeof personaRoutes> = {
  'GET /api/v1/personas': async ({ member }, { db, access }) =>
    Promise.all((await listPersonas(db, member)).map((persona) => describePersona(access, member, persona))),

  'POST /api/v1/personas': async ({ member, body }, { access }) =>
    show(access, member, await addPersona(access, member, body)),

  'GET /api/v1/personas/{id}': ({ member, params }, { access }) => show(access, member, params.id),

  'PATCH /api/v1/personas/{id}': async ({ member, params, body }, { db, access }) => {
    const persona = await findEditablePersona(db, member, params.id);
    await editPersona(access, member, persona, body);
    return show(access, member, persona.id);
  },

  'DELETE /api/v1/personas/{id}': async ({ member, params }, { db }) =>
    removePersona(db, member, await findEditablePersona(db, member, params.id)),

  'POST /api/v1/personas/{id}/reset': async ({ member, params }, { db, access }) => {
    const persona = await findEditablePersona(db, member, params.id);
    await resetPersona(db, member, persona);
    return describePersona(access, member, persona);
  },
};

async function show(access: Access, member: Member, nameOrId: string): Promise<Persona> {
  return describePersona(access, member, await findPersona(access.db, member, nameOrId));
}
