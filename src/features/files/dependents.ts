import { countHeld, partsOf, type Rule, rowsLike, rule } from '../dependents.ts';

declare module '../dependents.ts' {
  interface Subjects {
    /** Its content goes. Its row stays, to say so. */
    'file-content': { id: string; askedFor: string };
  }
}

/** Rows in other states only remember a file, or lend another's content. */
const STORED = { state: 'kept' } as const;

export const fileDependents: Rule[] = [
  rule('agents', ['files'], ({ db }, { id }) => countHeld(db, 'files', 'file', { ...STORED, agentId: id })),
  rule('members', ['files'], ({ db }, { member }) =>
    countHeld(db, 'files', 'file', { ...STORED, memberId: member.id }),
  ),
  rule('workspaces', ['files'], ({ db }, { id }) => countHeld(db, 'files', 'file', { ...STORED, workspaceId: id })),

  rule('runs', ['files'], async ({ db }, run) =>
    (await rowsLike(db, 'files', { ...STORED, runId: run.id })).map(({ id }) => ({ kind: 'file', id })),
  ),

  rule('file-content', [], async ({ db }, { id, askedFor }) =>
    (await rowsLike(db, 'files', { contentId: id, state: 'linked' }))
      .filter((file) => file.id !== askedFor)
      .map((file) => ({ kind: 'run', id: file.runId ?? file.id, fate: 'cut-off' })),
  ),

  partsOf('files', ['fileParts']),
];
