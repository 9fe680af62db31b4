import { z } from 'zod';
import { component, Name, Named, type Routes, Time, VisitorWarnings } from './route.ts';

export const ChannelKind = z.enum(['slack', 'whatsapp', 'widget']);
export type ChannelKind = z.output<typeof ChannelKind>;

const Credential = z
  .string()
  .trim()
  .min(8)
  .max(2000)
  .regex(/^[!-~]*$/, 'must be printable, without spaces');
const apiUrl = z
  .url({ protocol: /^https?$/ })
  .max(2000)
  .optional()
  .describe("The base of the service's API, if not its own");

export const SlackCredentials = z.strictObject({ botToken: Credential, signingSecret: Credential, apiUrl });
export type SlackCredentials = z.output<typeof SlackCredentials>;

export const WhatsAppCredentials = z.strictObject({
  phoneNumberId: z.string().regex(/^\d{1,32}$/, 'must be digits'),
  accessToken: Credential,
  appSecret: Credential,
  verifyToken: Credential,
  apiUrl,
});
export type WhatsAppCredentials = z.output<typeof WhatsAppCredentials>;

const EXACT_ORIGIN = 'must be an exact origin, such as https://www.example.com';
const Origins = z
  .array(
    z
      .url({ protocol: /^https?$/, error: EXACT_ORIGIN, abort: true })
      .max(300)
      .regex(/^https?:\/\/[\p{L}\p{M}\d._:[\]-]+\/?$/iu, EXACT_ORIGIN)
      .overwrite((text) => URL.parse(text)?.origin ?? text),
  )
  .min(1)
  .max(100)
  .describe('The only origins whose pages may show the widget');
const Greeting = z
  .string()
  .trim()
  .max(1000)
  .regex(/^[^\0]*$/, 'must be text');
const MessageLimit = z.int().min(1).max(100_000).describe('Messages that the channel takes in 15 minutes');
const common = { name: Name, agent: z.string(), messageLimit: MessageLimit.optional() };

export const NewChannel = z
  .discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('slack'), ...common, credentials: SlackCredentials }),
    z.strictObject({ kind: z.literal('whatsapp'), ...common, credentials: WhatsAppCredentials }),
    z.strictObject({ kind: z.literal('widget'), ...common, origins: Origins, greeting: Greeting.optional() }),
  ])
  .meta({ id: 'NewChannel' });
export type NewChannel = z.output<typeof NewChannel>;

export const ChannelChange = z
  .strictObject({
    name: Name,
    enabled: z.boolean(),
    messageLimit: MessageLimit,
    origins: Origins,
    greeting: Greeting,
    credentials: z.record(z.string(), z.string()).describe('Replaces all of them, and unlinks every identity'),
  })
  .partial()
  .meta({ id: 'ChannelChange' });
export type ChannelChange = z.output<typeof ChannelChange>;

export const ChannelCause = z.enum(['handshake', 'signature', 'origin', 'limit', 'agent', 'delivery']);
export type ChannelCause = z.output<typeof ChannelCause>;

export const Channel = component('Channel', {
  id: z.string(),
  name: z.string(),
  kind: ChannelKind,
  agent: Named,
  enabled: z.boolean(),
  messageLimit: z.number(),
  origins: z.array(z.string()),
  greeting: z.string(),
  install: z.string().describe("The webhook's URL, or the widget's script tag"),
  status: z
    .enum(['on', 'waiting', 'limited', 'failing', 'off'])
    .describe('`waiting` until its first message, also after new credentials or origins'),
  cause: ChannelCause.nullable().describe('Where messages stop, while it is `limited` or `failing`'),
  problem: z.string().nullable().describe('That cause in words, with the next step'),
  warnings: VisitorWarnings,
  createdAt: Time,
});
export type Channel = z.output<typeof Channel>;

export const ChannelLink = component('ChannelLink', {
  channel: Named.extend({ kind: ChannelKind }),
  identity: z.object({ sender: z.string(), linkedAt: Time }).nullable(),
});
export type ChannelLink = z.output<typeof ChannelLink>;

export const SlackManifest = component('SlackManifest', {
  manifest: z.looseObject({ oauth_config: z.object({ scopes: z.object({ bot: z.array(z.string()) }) }) }),
  createUrl: z.string().nullable().describe('Opens Slack with it filled in. Null for the app of an existing channel'),
});
export type SlackManifest = z.output<typeof SlackManifest>;

export const MESSAGE_LENGTH = 8000;

/** All that a widget's visitor is shown. A `draft` is the reply so far, and `end` closes a stream that is complete. */
export type WidgetEvent =
  | { event: 'message' | 'reply'; id: number; data: { text: string; failed?: boolean } }
  | { event: 'draft'; data: { text: string } }
  | { event: 'end'; data: Record<never, never> };

export const VisitorMessage = z.strictObject({
  token: z.string().max(100).optional(),
  start: z
    .string()
    .min(32)
    .max(100)
    .optional()
    .describe('In place of `token`: a random one, made by the page, that starts a conversation unless it has one'),
  key: z.string().min(1).max(100).optional().describe('A message sent again with the same key counts once'),
  text: z.string().trim().min(1).max(MESSAGE_LENGTH),
});
export type VisitorMessage = z.output<typeof VisitorMessage>;

export const channelRoutes = {
  'GET /api/v1/channels': { summary: 'List channels', who: 'admin', reply: z.array(Channel) },
  'POST /api/v1/channels': {
    summary: 'Put a built-in agent on Slack, WhatsApp or a web widget',
    who: 'admin',
    body: NewChannel,
    reply: Channel,
    status: 201,
  },
  'GET /api/v1/channels/{id}': { summary: 'Show a channel', who: 'admin', reply: Channel },
  'PATCH /api/v1/channels/{id}': { summary: 'Change a channel', who: 'admin', body: ChannelChange, reply: Channel },
  'DELETE /api/v1/channels/{id}': {
    summary: 'Delete a channel with its credentials and links',
    who: 'admin',
    destroys: true,
  },
  'GET /api/v1/slack-manifest': {
    summary: 'Get the manifest for a new Slack app, or with `channel` the one that sends that channel its events',
    who: 'admin',
    query: z.object({ channel: z.string().optional() }),
    reply: SlackManifest,
  },
  'GET /api/v1/agents/{id}/visitor-warnings': {
    summary: "Say what the visitors of an agent's channels get, and what those of a new one would",
    who: 'member',
    reply: z.object({ current: VisitorWarnings, planned: VisitorWarnings }),
  },

  'GET /api/v1/channel-links': {
    summary: "List the Slack and WhatsApp channels, each with the caller's linked identity",
    who: 'member',
    reply: z.array(ChannelLink),
  },
  'POST /api/v1/channels/{id}/link': {
    summary: 'Start linking an identity: gives a message to send to the agent in private',
    who: 'member',
    reply: z.object({ message: z.string(), expiresAt: Time, warning: z.string() }),
    status: 201,
  },
  'PUT /api/v1/channels/{id}/link': {
    summary: 'Finish linking, with the code that the agent answered',
    who: 'member',
    body: z.strictObject({ code: z.string().max(100) }),
    reply: ChannelLink,
  },
  'DELETE /api/v1/channels/{id}/link': { summary: "Unlink the caller's identity", who: 'member' },

  'GET /channels/{id}/webhook': { summary: "WhatsApp's subscription handshake", who: 'anyone', reply: 'raw' },
  'POST /channels/{id}/webhook': {
    summary: 'Take a signed event from Slack or WhatsApp',
    who: 'anyone',
    body: 'bytes',
    reply: 'raw',
  },

  'GET /widget.js': { summary: "The web widget's script", who: 'anyone', reply: 'raw', crossOrigin: true },
  'GET /channels/{id}/widget': {
    summary: "A widget's title and greeting, for a page of a listed origin",
    who: 'anyone',
    reply: z.object({ title: z.string(), greeting: z.string(), messageLength: z.number() }),
    crossOrigin: true,
  },
  'POST /channels/{id}/widget/messages': {
    summary: "Send a visitor's message. Without `token` it starts a conversation",
    who: 'anyone',
    body: VisitorMessage,
    reply: z.object({ token: z.string() }),
    status: 202,
    crossOrigin: true,
  },
  'POST /channels/{id}/widget/events': {
    summary: "Stream a visitor's conversation as server-sent events, until its latest reply is complete",
    who: 'anyone',
    body: z.strictObject({ token: z.string().max(100), after: z.int().min(0).max(1e9).default(0) }),
    reply: 'raw',
    crossOrigin: true,
  },
} satisfies Routes;
