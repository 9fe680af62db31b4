import type { ConversationEvent, conversationRoutes } from '../../contract/api/conversations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent, findEditableAgent } from '../../core/identity/agents.ts';
import { callerOf } from '../../core/identity/members.ts';
import { tokenStands } from '../../core/identity/tokens.ts';
import { deleteRows } from '../../core/store/database.ts';
import { atomic, type Handlers } from '../handler.ts';
import { eventStream, resumePosition } from '../http/event-stream.ts';
import type { Conversations } from './conversations.ts';
import { readEntries } from './entries.ts';
import { describeConversation, findConversation, listConversations } from './records.ts';
import type { ChatStore } from './tables.ts';
import { describeWebsiteAccess, listSwitches, setMode, setSwitch } from './website-access.ts';

export const conversationHandlers: Handlers<typeof conversationRoutes, ChatStore & { conversations: Conversations }> = {
  'GET /api/v1/conversations': async ({ member, query }, parts) => {
    const agent = query.agent === undefined ? undefined : await findAgent(parts.db, member, query.agent);
    return listConversations(parts, member, { ...query, agentId: agent?.id });
  },

  'POST /api/v1/conversations': async ({ member, body }, parts) => {
    const agent = await findAgent(parts.db, member, body.agent);
    if (body.visitor && (member.role !== 'admin' || body.channel !== 'api')) {
      throw new KeyporterError('forbidden', 'Only an admin can speak for a visitor, and only on the channel `api`.');
    }
    const start = { agent, channel: body.channel, key: body.key, memberId: body.visitor ? null : member.id };
    return describeConversation(parts, await parts.conversations.open(start));
  },

  'GET /api/v1/conversations/{id}': async ({ member, params }, parts) =>
    describeConversation(parts, await findConversation(parts.db, member, params.id)),

  'DELETE /api/v1/conversations/{id}': async ({ member, params }, { db }) => {
    const { id } = await findConversation(db, member, params.id);
    return {
      subjects: [['conversations', { id }]],
      because: 'the conversation was deleted',
      async run() {
        // Its runs go with it, as their transcripts repeat it. The node that has one notices, and stops.
        await deleteRows(db, 'runs', { conversationId: id });
        await deleteRows(db, 'conversations', { id });
        await audit(db, callerOf(member), { action: 'conversation.remove', detail: id });
      },
    };
  },

  'POST /api/v1/conversations/{id}/messages': async ({ member, params, body, request }, { db, conversations }) => {
    const conversation = await findConversation(db, member, params.id);
    if (conversation.channel !== 'console' && conversation.channel !== 'api') {
      throw new KeyporterError('forbidden', `This conversation is held on ${conversation.channel}. Write there.`);
    }
    const position = await conversations.send(conversation, body);
    const wait = { timeoutMs: body.wait * 1000, signal: request.signal };
    return { position, reply: (await conversations.reply(conversation.id, position, wait)) ?? null };
  },

  'GET /api/v1/conversations/{id}/entries': async ({ member, params, query }, parts) =>
    readEntries(parts, (await findConversation(parts.db, member, params.id)).id, query),

  'GET /api/v1/conversations/{id}/events': async ({ member, tokenId, params, query, request }, parts) => {
    const { id } = await findConversation(parts.db, member, params.id);
    const after = resumePosition({ query, request });
    async function* whileSignedIn(): AsyncGenerator<ConversationEvent> {
      for await (const event of parts.conversations.follow(id, after, request.signal)) {
        if (!(await tokenStands(parts.db, tokenId))) return;
        yield event;
      }
    }
    return eventStream(whileSignedIn());
  },

  'POST /api/v1/conversations/{id}/stop': async ({ member, params }, { db, conversations }) =>
    conversations.stop((await findConversation(db, member, params.id)).id),

  'GET /api/v1/agents/{id}/website-access': async ({ member, params }, { db }) =>
    describeWebsiteAccess(db, member, await findAgent(db, member, params.id)),

  'PUT /api/v1/agents/{id}/website-access': atomic(async ({ member, params, body }, { db }) => {
    const agent = await findEditableAgent(db, member, params.id);
    await setMode(db, member, agent, body.mode);
    return describeWebsiteAccess(db, member, agent);
  }),

  'GET /api/v1/website-switches': (_call, { db }) => listSwitches(db),

  'PUT /api/v1/website-switches/{id}': atomic(({ member, params, body }, { db }) =>
    setSwitch(db, member, params.id, body.on),
  ),
};
