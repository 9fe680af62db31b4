import { partsOf, type Rule } from '../dependents.ts';

export const changeDependents: Rule[] = (['workspaces', 'members', 'grants'] as const).map((parent) =>
  partsOf(parent, ['lastReads']),
);
