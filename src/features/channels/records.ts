import {
  type Channel,
  type ChannelChange,
  type NewChannel,
  SlackCredentials,
  WhatsAppCredentials,
} from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { parseInput } from '../../contract/parse.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Core } from '../../core/core.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { type Database, deleteRows, findRow, getRow, insertIfNew, updateRows } from '../../core/store/database.ts';
import { ensureNameFree, findNamed, nameKey, nameTaken } from '../../core/store/names.ts';
import { flag } from '../../core/store/tables.ts';
import { findDefinition } from '../runner/definitions.ts';
import { channelTally, clearFaults, stateOf } from './state.ts';
import type { ChannelParts, ChannelRow } from './tables.ts';
import { visitorWarnings } from './visitor-warnings.ts';

const DEFAULT_MESSAGE_LIMIT = 1000;
const CREDENTIALS = { slack: SlackCredentials, whatsapp: WhatsAppCredentials };

export async function addChannel({ db, sealer }: ChannelParts, admin: Member, input: NewChannel): Promise<ChannelRow> {
  const agent = await findAgent(db, admin, input.agent);
  await findDefinition(db, agent);
  const place = { id: newId('channel'), workspaceId: admin.workspaceId };
  const { origins = [], greeting = '', credentials = {} }: ChannelChange = input;
  const row: ChannelRow = {
    ...place,
    agentId: agent.id,
    kind: input.kind,
    name: input.name,
    nameKey: nameKey(input.name),
    enabled: 1,
    messageLimit: input.messageLimit ?? DEFAULT_MESSAGE_LIMIT,
    origins: JSON.stringify(origins),
    greeting,
    heard: 0,
    sealed: await sealer.seal('channels', place, new Secret(credentials)),
    createdAt: timestamp(),
  };
  if (!(await insertIfNew(db, 'channels', row))) throw nameTaken('channel', row.name);
  await audit(db, callerOf(admin, agent), { action: 'channel.add', detail: `${row.name} (${row.kind})` });
  return row;
}

export async function findChannel(db: Database, member: Member, nameOrId: string): Promise<ChannelRow> {
  const channel = await findNamed(db, 'channels', member.workspaceId, nameOrId);
  if (channel) return channel;
  throw new KeyporterError('not_found', `There is no channel "${nameOrId}". See \`keyporter channel ls\`.`);
}

/** A channel as the outside world finds it: by id, and only while it is switched on. */
export function openChannel(db: Database, id: string): Promise<ChannelRow | undefined> {
  return findRow(db, 'channels', { id, enabled: 1 });
}

/** New credentials may be another app's, whose holder could speak as anyone, so no link outlives the old ones. */
export async function changeChannel(
  { db, sealer }: ChannelParts,
  admin: Member,
  channel: ChannelRow,
  change: ChannelChange,
): Promise<ChannelRow> {
  const { name = channel.name, enabled, messageLimit, origins, greeting } = change;
  const credentials = checkAgainstKind(channel, change);
  const sealed = credentials && (await sealer.seal('channels', channel, credentials));
  await ensureNameFree(db, 'channels', 'channel', channel, name);
  if (sealed) {
    await deleteRows(db, 'channelIdentities', { channelId: channel.id });
    await deleteRows(db, 'channelLinkCodes', { channelId: channel.id });
  }
  const isUntried = sealed !== undefined || (origins !== undefined && JSON.stringify(origins) !== channel.origins);
  if (isUntried) await clearFaults(db, channel.id, 'handshake', 'signature', 'origin', 'delivery');
  await audit(db, callerOf(admin), { action: 'channel.edit', detail: `${name}: ${Object.keys(change).join(', ')}` });
  return db
    .updateTable('channels')
    .set({ name, nameKey: nameKey(name), messageLimit, greeting, origins: origins && JSON.stringify(origins) })
    .set({ ...(enabled !== undefined && { enabled: flag(enabled) }), sealed, ...(isUntried && { heard: 0 }) })
    .where('id', '=', channel.id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Refuses settings of another kind of channel, and gives the new credentials if there are any. */
function checkAgainstKind({ kind }: ChannelRow, change: ChannelChange): Secret<unknown> | undefined {
  const foreign = (kind === 'widget' ? ['credentials'] : ['origins', 'greeting']).find((field) => field in change);
  if (foreign) throw new KeyporterError('invalid_request', `A ${kind} channel has no ${foreign}. Leave that out.`);
  if (kind === 'widget' || !change.credentials) return undefined;
  return new Secret(parseInput(CREDENTIALS[kind], change.credentials, 'credentials'));
}

/** Refuses a message over a rate limit. The visitor's comes first, so that one of them cannot use up the channel's. */
export async function countMessage(db: Database, channel: ChannelRow, visitor: string): Promise<void> {
  await countAttempt(db, [30, 'messagesFromVisitor', channel.id, visitor]);
  await countAttempt(db, channelTally(channel));
  if (!channel.heard) await updateRows(db, 'channels', { id: channel.id }, { heard: 1 });
}

export function webhookOf({ publicUrl }: Core, { id }: ChannelRow): string {
  return `${publicUrl().origin}/channels/${id}/webhook`;
}

export async function describeChannel(core: Core, admin: Member, row: ChannelRow): Promise<Channel> {
  const { db, publicUrl } = core;
  const { id, name, kind, messageLimit, greeting, createdAt } = row;
  const agent = await getRow(db, 'agents', { id: row.agentId });
  const warnings = (await visitorWarnings(db, admin))({ channelId: id });
  return {
    id,
    name,
    kind,
    agent: { id: agent.id, name: agent.name },
    enabled: row.enabled === 1,
    messageLimit,
    origins: JSON.parse(row.origins),
    greeting,
    install:
      kind === 'widget'
        ? `<script src="${publicUrl().origin}/widget.js" data-channel="${id}" async></script>`
        : webhookOf(core, row),
    ...(await stateOf(db, row)),
    warnings,
    createdAt,
  };
}
