import type { Channel, ChannelCause } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { idOfTally, type Tally } from '../../core/identity/attempts.ts';
import { type Database, findRow, getRow } from '../../core/store/database.ts';
import type { ConversationRow } from '../chat/tables.ts';
import { findDefinition } from '../runner/definitions.ts';
import { findModel } from '../runner/endpoints.ts';
import type { ChannelFaultRow, ChannelRow } from './tables.ts';

type State = Pick<Channel, 'status' | 'cause' | 'problem'>;
type Stored = ChannelFaultRow['cause'];

/** In the order in which a message meets them. Each is cleared only by a success of its own step. */
const STEPS: Stored[] = ['handshake', 'signature', 'origin', 'agent', 'delivery'];

/** What the next message would meet, as far as the latest ones and the settings tell. */
export async function stateOf(db: Database, channel: ChannelRow): Promise<State> {
  if (!channel.enabled) return { status: 'off', cause: null, problem: null };
  const failing = (cause: ChannelCause, problem: string): State => ({ status: 'failing', cause, problem });
  const unready = await whyUnready(db, channel);
  if (unready) return failing('agent', unready);
  const full = await whyFull(db, channel);
  if (full) return { status: 'limited', cause: 'limit', problem: full };
  const faults = await db.selectFrom('channelFaults').selectAll().where('channelId', '=', channel.id).execute();
  const [first] = faults.sort((a, b) => STEPS.indexOf(a.cause) - STEPS.indexOf(b.cause));
  if (first) return failing(first.cause, first.detail);
  return { status: channel.heard ? 'on' : 'waiting', cause: null, problem: null };
}

export async function noteFault(db: Database, channelId: string, cause: Stored, detail: string): Promise<void> {
  await db
    .insertInto('channelFaults')
    .values({ channelId, cause, detail })
    .onConflict((conflict) => conflict.columns(['channelId', 'cause']).doUpdateSet({ detail }))
    .execute();
}

export async function clearFaults(db: Database, channelId: string, ...causes: Stored[]): Promise<void> {
  await db.deleteFrom('channelFaults').where('channelId', '=', channelId).where('cause', 'in', causes).execute();
}

/** A message did not reach the agent. What the settings show is not stored, so that it goes as soon as they are mended. */
export async function noteUnanswered(db: Database, channel: ChannelRow, why: string): Promise<void> {
  if (!(await whyUnready(db, channel))) await noteFault(db, channel.id, 'agent', why);
}

/** A failed turn marks the agent's channels of its kind. An answer anywhere, as in the console's chat, clears them all. */
export async function noteTurn(
  db: Database,
  { agentId, channel: kind }: ConversationRow,
  failure: KeyporterError | undefined,
): Promise<void> {
  if (failure?.code === 'run_cancelled' || failure?.code === 'run_interrupted') return;
  for (const channel of await db.selectFrom('channels').selectAll().where('agentId', '=', agentId).execute()) {
    if (!failure) await clearFaults(db, channel.id, 'agent');
    else if (channel.kind === kind) await noteUnanswered(db, channel, failure.message);
  }
}

export function channelTally({ id, messageLimit }: ChannelRow): Tally {
  return [messageLimit, 'messagesOnChannel', id];
}

async function whyFull(db: Database, channel: ChannelRow): Promise<string | undefined> {
  const counted = await findRow(db, 'attempts', { id: idOfTally(channelTally(channel)) });
  if (!counted || counted.count < channel.messageLimit || counted.until <= timestamp()) return undefined;
  const minutes = Math.ceil((Date.parse(counted.until) - Date.now()) / 60_000);
  return `It has reached its limit of ${channel.messageLimit} in 15 minutes, and refuses messages for ${minutes} min more. Raise the message limit to take them now.`;
}

async function whyUnready(db: Database, { agentId, workspaceId }: ChannelRow): Promise<string | undefined> {
  try {
    const definition = await findDefinition(db, await getRow(db, 'agents', { id: agentId }));
    await findModel(db, workspaceId, definition.model);
    return undefined;
  } catch (error) {
    if (error instanceof KeyporterError) return error.message;
    throw error;
  }
}
