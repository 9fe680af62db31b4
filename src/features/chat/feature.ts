import { defineFeature } from '../feature.ts';
import type { RunnerParts } from '../runner/parts.ts';
import { Conversations } from './conversations.ts';
import { conversationHandlers } from './handlers.ts';
import type { ChatParts } from './parts.ts';
import type { ChatStore } from './tables.ts';
import { allowInConversations, listKeptSite, setFirstMode } from './website-access.ts';

export const chatFeature = defineFeature({
  sealed: ['conversationEntries', 'conversationMemories', 'conversationDrafts'],
  start(core: ChatStore, { runner }: { runner: RunnerParts }) {
    core.events.on('agent-added', setFirstMode);
    core.events.on('site-allowed', allowInConversations);
    core.events.on('site-kept', listKeptSite);
    const parts: ChatParts = { ...core, runner };
    return { ...parts, conversations: core.closing(new Conversations(parts)) };
  },
  handlers: conversationHandlers,
});
