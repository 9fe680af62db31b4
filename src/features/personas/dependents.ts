import { deleteRows, getRow, updateRows } from '../../core/store/database.ts';
import { type Dependent, inWorkspace, type Remover, type Rule, rowsLike, rule } from '../dependents.ts';
import { addressOf } from '../mail/dependents.ts';
import { heldStateOf } from '../removals/of-members.ts';
import type { PersonaRow } from './tables.ts';

declare module '../dependents.ts' {
  interface Subjects {
    personas: PersonaRow;
    'persona-reset': PersonaRow;
  }
}

export const personaDependents: Rule[] = [
  rule('personas', ['personaAccounts', 'inboxes'], keptBy),
  rule('persona-reset', [], keptBy),

  rule('members', [], async ({ db }, { member, heir }) =>
    (await rowsLike(db, 'personas', { creatorId: member.id })).map(({ id, name }) => ({
      kind: 'persona',
      id,
      name,
      fate: 'passed-on',
      carryOut: () => updateRows(db, 'personas', { id }, { creatorId: heir.id }),
    })),
  ),

  // The agent that played their personas can serve nobody else.
  rule('members', [], async ({ db }, { member }) => {
    const [definition] = await rowsLike(db, 'definitions', { playsFor: member.id });
    if (!definition) return [];
    const agent = await getRow(db, 'agents', { id: definition.id });
    const carryOut = (): Promise<unknown> => deleteRows(db, 'agents', { id: agent.id });
    return [{ kind: 'agent', id: agent.id, name: agent.name, agent, next: [['agents', agent]], carryOut }];
  }),

  inWorkspace('personas', 'persona'),
];

async function keptBy(remover: Remover, persona: PersonaRow): Promise<Dependent[]> {
  const { db } = remover;
  const accounts = await rowsLike(db, 'personaAccounts', { personaId: persona.id });
  return [
    // Without their hosts, which may be those of private sites.
    ...accounts.map(({ id }): Dependent => ({ kind: 'account', id })),
    ...(await addressOf(remover, persona)),
    ...(await heldStateOf(db, persona.workspaceId, persona.id)),
  ];
}
