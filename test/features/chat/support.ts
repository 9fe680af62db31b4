import type { Client } from '../../../src/client/client.ts';
import type { Channel, WebsiteMode } from '../../../src/contract/api/conversations.ts';
import { readEntries } from '../../../src/features/chat/entries.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { call, type Prompt, type Script } from '../../support/model.ts';
import { eventually } from '../live-view/support.ts';
import { scriptedAgent } from '../runner/support.ts';

export const setSwitch = ({ owner }: TestGateway, id: string, on = true) =>
  owner.call('PUT /api/v1/website-switches/{id}', { id, body: { on } });

export const setMode = (by: Client, { id }: { id: string }, mode: WebsiteMode) =>
  by.call('PUT /api/v1/agents/{id}/website-access', { id, body: { mode } });

/** A built-in agent for which the feature is on. */
export async function chatAgent(gateway: TestGateway, script: Script, mode: WebsiteMode = 'automatic') {
  const made = await scriptedAgent(gateway, script);
  await setSwitch(gateway, made.agent.id);
  await setMode(gateway.owner, made.agent, mode);
  return made;
}

/** In every turn, makes one call and repeats its result. */
export const echoing = (name: string, input: () => unknown) => (prompt: Prompt) =>
  prompt.step % 2 ? `Result: ${prompt.last}` : call(name, input());

export const reading = (url: string) => echoing('authenticated_fetch', () => ({ url }));

/** A conversation as a channel has it. */
export async function talk(
  gateway: TestGateway,
  { id }: { id: string },
  memberId: string | null,
  channel: Channel = 'console',
) {
  const { db, conversations } = gateway.parts.chat;
  const agent = await db.selectFrom('agents').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  const row = await conversations.open({ agent, channel, memberId });
  const entries = () => readEntries(gateway.parts.chat, row.id, { after: 0, limit: 1000 });
  const cards = async () => (await entries()).flatMap((entry) => (entry.kind === 'request' ? [entry.requestId] : []));
  const replyTo = (position: number) => conversations.reply(row.id, position, { timeoutMs: 60_000 });
  return {
    id: row.id,
    entries,
    cards,
    replyTo,
    send: (text: string, forwarded = false) => conversations.send(row, { text, forwarded }),
    say: async (text: string) => replyTo(await conversations.send(row, { text })),
    stop: () => conversations.stop(row.id),
    card: (index = 0) => eventually(async () => (await cards())[index] ?? Promise.reject(new Error('No card yet'))),
  };
}

export const sitesAt = async (by: Client, { host }: { host: string }) =>
  (await by.call('GET /api/v1/sites')).filter(({ domains }) => domains.includes(host));
