import { z } from 'zod';
import { AfterPosition, component, Named, PageSize, type Routes, Time, TimeZone } from './route.ts';

export const LONGEST_MESSAGE = 50_000;

export const Channel = z.enum(['console', 'api', 'slack', 'whatsapp', 'widget']);
export type Channel = z.output<typeof Channel>;

export const Conversation = component('Conversation', {
  id: z.string(),
  agent: Named,
  channel: Channel,
  visitor: z.boolean().describe('Whether it acts for an anonymous visitor, and not for a member'),
  title: z.string().nullable().describe('The start of its first message'),
  runId: z.string().nullable().describe('Its latest run'),
  createdAt: Time,
  activeAt: Time,
});
export type Conversation = z.output<typeof Conversation>;

const text = z.string();
const ToolStep = z.object({ tool: z.string(), subject: z.string().nullable().describe('Its URL or site') });
export type ToolStep = z.output<typeof ToolStep>;

const ChatReply = z.object({
  kind: z.literal('reply'),
  to: z.int().describe('The position of the message that it answers'),
  text,
  problem: z.object({ code: z.string(), detail: z.string() }).nullable().describe('Why the turn ended early'),
});
export type ChatReply = z.output<typeof ChatReply>;

/** Each `message` and `resume` gets one turn, which ends with one `reply`. */
export const Said = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('message'),
    text,
    forwarded: z.boolean(),
    timeZone: z.string().optional(),
    masked: z.boolean().optional().describe('A password or a code was removed from it'),
  }),
  z.object({
    kind: z.literal('resume'),
    requestId: z.string().optional().describe('A request that was answered after its turn had ended'),
  }),
  z.object({ kind: z.literal('text'), text: text.describe('What the agent said before a tool call') }),
  ToolStep.extend({ kind: z.literal('tool'), error: z.string().nullable().describe("The error's code") }),
  z.object({ kind: z.literal('site'), site: Named.describe('Added because the person named it') }),
  z.object({ kind: z.literal('request'), requestId: z.string() }),
  ChatReply,
]);
export type Said = z.output<typeof Said>;

export const ConversationEntry = z
  .object({ position: z.int().describe('Counts up from 1'), at: Time })
  .and(Said)
  .meta({ id: 'ConversationEntry' });
export type ConversationEntry = z.output<typeof ConversationEntry>;

/** What the turn under way has so far. */
export interface Draft {
  text: string;
  step: ToolStep | null;
}

/** A `draft` replaces the one before it, and also comes whenever the stream has been quiet for a while. */
export type ConversationEvent =
  { event: 'entry'; id: number; data: ConversationEntry } | { event: 'draft'; data: Draft & { busy: boolean } };

export const WebsiteMode = z.enum(['off', 'ask', 'automatic']);
export type WebsiteMode = z.output<typeof WebsiteMode>;

export const WebsiteAccess = component('WebsiteAccess', {
  available: z.boolean().describe("Whether the installation's owner has turned the feature on for this agent"),
  mode: WebsiteMode,
  editable: z.boolean().describe('Whether the caller is an admin of the agent'),
  sites: z.array(Named).describe('Those that the caller allowed it in conversations'),
});
export type WebsiteAccess = z.output<typeof WebsiteAccess>;

const Switched = Named.extend({ on: z.boolean() });
export const WebsiteSwitches = z.array(Switched.extend({ agents: z.array(Switched) }));
export type WebsiteSwitches = z.output<typeof WebsiteSwitches>;

export const conversationRoutes = {
  'GET /api/v1/conversations': {
    summary: "List the caller's conversations, latest first, or for an admin those of visitors",
    who: 'member',
    query: z.object({
      agent: z.string().optional(),
      visitors: z.stringbool().optional(),
      before: Time.optional(),
      limit: PageSize,
    }),
    reply: z.array(Conversation),
  },
  'POST /api/v1/conversations': {
    summary: 'Start a conversation with a built-in agent',
    who: 'member',
    body: z.strictObject({
      agent: z.string(),
      channel: Channel.extract(['api', 'console']).default('api'),
      key: z.string().min(1).max(500).optional().describe('The same key gives the same conversation again'),
      visitor: z.boolean().optional().describe('For an admin who relays what someone else writes'),
    }),
    reply: Conversation,
    status: 201,
  },
  'GET /api/v1/conversations/{id}': { summary: 'Show a conversation', who: 'member', reply: Conversation },
  'DELETE /api/v1/conversations/{id}': {
    summary: 'Delete a conversation with its transcripts',
    who: 'member',
    destroys: true,
  },
  'POST /api/v1/conversations/{id}/messages': {
    summary: 'Send a message, and wait for its reply if asked to',
    who: 'member',
    body: z.strictObject({
      text: z.string().trim().min(1).max(LONGEST_MESSAGE),
      key: z.string().min(1).max(500).optional().describe('A message sent again with the same key counts once'),
      forwarded: z.boolean().optional().describe("Someone else's words, which name no site"),
      timeZone: TimeZone.optional().describe('Whose date the model is told from now on'),
      wait: z.number().min(0).max(300).default(0).describe('Seconds'),
    }),
    reply: z.object({ position: z.int(), reply: ChatReply.nullable() }),
  },
  'GET /api/v1/conversations/{id}/entries': {
    summary: "Read a conversation's messages, steps and replies, oldest first",
    who: 'member',
    query: z.object({ after: AfterPosition, limit: PageSize }),
    reply: z.array(ConversationEntry),
  },
  'GET /api/v1/conversations/{id}/events': {
    summary: 'Follow a conversation as server-sent events: each `entry`, and the `draft` of the turn under way',
    who: 'member',
    query: z.object({ after: AfterPosition }),
    reply: 'raw',
  },
  'POST /api/v1/conversations/{id}/stop': { summary: 'Stop the turn that is under way', who: 'member' },
  'GET /api/v1/agents/{id}/website-access': {
    summary: 'Show whether conversations with an agent may add sites',
    who: 'member',
    reply: WebsiteAccess,
  },
  'PUT /api/v1/agents/{id}/website-access': {
    summary: "Set an agent's mode",
    who: 'member',
    body: z.strictObject({ mode: WebsiteMode }),
    reply: WebsiteAccess,
  },
  'GET /api/v1/website-switches': {
    summary: 'List the workspaces and built-in agents, and whether websites from conversations are on for each',
    who: 'owner',
    reply: WebsiteSwitches,
  },
  'PUT /api/v1/website-switches/{id}': {
    summary: "Turn websites from conversations on or off, by a workspace's or an agent's id",
    who: 'owner',
    body: z.strictObject({ on: z.boolean() }),
  },
} satisfies Routes;
