import { hasExpired } from '../../core/identity/tokens.ts';
import { partsOf, type Rule, rowsLike, rule } from '../dependents.ts';

export const memberDependents: Rule[] = [
  rule('members', ['links'], async ({ db }, { member }) =>
    (await rowsLike(db, 'links', { makerId: member.id, kind: 'invitation' }))
      .filter(({ expiresAt }) => !hasExpired(expiresAt))
      .map(({ id, name }) => ({ kind: 'invitation', id, name })),
  ),
  // A person is deleted only once they are a member nowhere.
  partsOf('people', ['members']),
];
