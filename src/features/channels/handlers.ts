import { type channelRoutes, MESSAGE_LENGTH } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import { callerOf } from '../../core/identity/members.ts';
import { deleteRows } from '../../core/store/database.ts';
import { listNamed } from '../../core/store/names.ts';
import { atomic, type Handlers } from '../handler.ts';
import { eventStream } from '../http/event-stream.ts';
import { describeChannelLink, finishLink, startLink, unlink } from './links.ts';
import { addChannel, changeChannel, describeChannel, findChannel, webhookOf } from './records.ts';
import type { Relay } from './relay.ts';
import { slackManifest } from './slack-manifest.ts';
import type { ChannelParts } from './tables.ts';
import { plannedWarnings, visitorWarnings } from './visitor-warnings.ts';
import { findVisitor, openWidget, sendAsVisitor, visitorEvents } from './widget.ts';

const LINK_WARNING =
  "In that private chat the agent will act for you, with the private logins that you granted it. Whoever holds your account there, or the credentials of the channel's app, can then do the same.";

export const channelHandlers: Handlers<typeof channelRoutes, ChannelParts & { relay: Relay }> = {
  'GET /api/v1/channels': async ({ member }, parts) => {
    const channels = await listNamed(parts.db, 'channels', member.workspaceId);
    return Promise.all(channels.map((channel) => describeChannel(parts, member, channel)));
  },

  'POST /api/v1/channels': atomic(async ({ member, body }, parts) =>
    describeChannel(parts, member, await addChannel(parts, member, body)),
  ),

  'GET /api/v1/channels/{id}': async ({ member, params }, parts) =>
    describeChannel(parts, member, await findChannel(parts.db, member, params.id)),

  'PATCH /api/v1/channels/{id}': atomic(async ({ member, params, body }, parts) => {
    const channel = await findChannel(parts.db, member, params.id);
    return describeChannel(parts, member, await changeChannel(parts, member, channel, body));
  }),

  'DELETE /api/v1/channels/{id}': async ({ member, params }, { db }) => {
    const channel = await findChannel(db, member, params.id);
    return {
      subjects: [['channels', channel]],
      because: `the channel ${channel.name} was deleted`,
      async run() {
        await deleteRows(db, 'channels', { id: channel.id });
        await audit(db, callerOf(member), { action: 'channel.remove', detail: channel.name });
      },
    };
  },

  'GET /api/v1/slack-manifest': async ({ member, query }, parts) => {
    if (query.channel === undefined) return slackManifest();
    const channel = await findChannel(parts.db, member, query.channel);
    if (channel.kind === 'slack') return slackManifest({ name: channel.name, webhook: webhookOf(parts, channel) });
    throw new KeyporterError('invalid_request', `${channel.name} is not on Slack, so it has no manifest.`);
  },

  'GET /api/v1/agents/{id}/visitor-warnings': async ({ member, params }, { db }) => {
    const { id: agentId } = await findAgent(db, member, params.id);
    return { current: (await visitorWarnings(db, member))({ agentId }), planned: await plannedWarnings(db, agentId) };
  },

  'GET /api/v1/channel-links': async ({ member }, { db }) => {
    const channels = (await listNamed(db, 'channels', member.workspaceId)).filter(({ kind }) => kind !== 'widget');
    return Promise.all(channels.map((channel) => describeChannelLink(db, member, channel)));
  },

  'POST /api/v1/channels/{id}/link': async ({ member, params }, { db }) => {
    const { code, expiresAt } = await startLink(db, member, await findChannel(db, member, params.id));
    return { message: code.reveal(), expiresAt, warning: LINK_WARNING };
  },

  'PUT /api/v1/channels/{id}/link': atomic(async ({ member, params, body }, { db }) => {
    const channel = await findChannel(db, member, params.id);
    await finishLink(db, member, channel, body.code);
    return describeChannelLink(db, member, channel);
  }),

  'DELETE /api/v1/channels/{id}/link': atomic(async ({ member, params }, { db }) =>
    unlink(db, member, await findChannel(db, member, params.id)),
  ),

  'GET /channels/{id}/webhook': ({ params, request }, { relay }) => relay.take(params.id, request),

  'POST /channels/{id}/webhook': ({ params, request, body }, { relay }) =>
    relay.take(params.id, request, new TextDecoder().decode(body)),

  'GET /widget.js': async ({ request }) => (await import('./widget-script.ts')).widgetScript(request),

  'GET /channels/{id}/widget': async ({ params, request }, { db }) => {
    const { name, greeting } = await openWidget(db, params.id, request);
    return { title: name, greeting, messageLength: MESSAGE_LENGTH };
  },

  'POST /channels/{id}/widget/messages': async ({ params, request, body, remoteAddress }, parts) => {
    const channel = await openWidget(parts.db, params.id, request);
    return { token: (await sendAsVisitor(parts, channel, body, remoteAddress)).reveal() };
  },

  'POST /channels/{id}/widget/events': async ({ params, request, body }, parts) => {
    const { id } = await findVisitor(parts.db, await openWidget(parts.db, params.id, request), new Secret(body.token));
    await countAttempt(parts.db, [200, 'streamsOfVisitor', id]);
    return eventStream(visitorEvents(parts, id, body.after, request.signal));
  },
};
