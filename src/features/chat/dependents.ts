import { countHeld, inWorkspace, partsOf, type Rule, rowsLike, rule } from '../dependents.ts';

declare module '../dependents.ts' {
  interface Subjects {
    conversations: { id: string };
  }
}

export const chatDependents: Rule[] = [
  rule('agents', ['conversations'], ({ db }, { id }) =>
    countHeld(db, 'conversations', 'conversation', { agentId: id }),
  ),

  rule('members', ['conversations'], ({ db }, { member }) =>
    countHeld(db, 'conversations', 'conversation', { memberId: member.id }),
  ),

  rule('conversations', [], async ({ db }, conversation) =>
    (await rowsLike(db, 'runs', { conversationId: conversation.id })).map(({ id }) => ({
      kind: 'run',
      id,
      next: [['runs', { id }]],
    })),
  ),

  inWorkspace('conversations', 'conversation'),
  partsOf('conversations', ['conversationEntries', 'conversationMemories', 'conversationDrafts']),
  partsOf('agents', ['websiteModes', 'conversationSites']),
  partsOf('sites', ['conversationSites']),
  partsOf('members', ['conversationSites']),
  partsOf('workspaces', ['websiteSwitches']),
];
