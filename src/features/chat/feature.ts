import { defineFeature } from '../feature.ts';
import { Conversations } from './conversations.ts';
import { chatDependents } from './dependents.ts';
import { conversationHandlers } from './handlers.ts';
import type { ChatParts } from './parts.ts';
import type { ChatStore } from './tables.ts';
import { allowInConversations, listKeptSite, setFirstMode } from './website-access.ts';

export const chatFeature = defineFeature({
  sealed: ['conversationEntries', 'conversationMemories', 'conversationDrafts'],
  start(core: ChatStore, needs: Pick<ChatParts, 'runner'>) {
    core.events.on('agent-added', setFirstMode);
    core.events.on('site-allowed', allowInConversations);
    core.events.on('site-kept', listKeptSite);
    const parts: ChatParts = { ...core, ...needs };
    return { ...parts, conversations: core.closing(new Conversations(parts)) };
  },
  dependents: () => chatDependents,
  handlers: conversationHandlers,
});
