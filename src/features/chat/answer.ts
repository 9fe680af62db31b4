import { KeyporterError } from '../../contract/errors.ts';
import { findRow, updateRows } from '../../core/store/database.ts';
import type { Run } from '../../tools/runs/run.ts';
import { endInWords } from '../requests/after-write.ts';
import { readRequest } from '../requests/records.ts';
import { findDefinition } from '../runner/definitions.ts';
import { type Turn, takeTurn } from '../runner/loop.ts';
import { prepareTurn } from '../runner/prepare.ts';
import { explain } from '../runner/work.ts';
import { briefing } from './briefing.ts';
import { callInChat } from './call-in-chat.ts';
import { readEntries } from './entries.ts';
import { recall, remember } from './memory.ts';
import { namedHosts } from './named-sites.ts';
import { TurnOutput } from './output.ts';
import type { ChatParts, ChatTurn } from './parts.ts';
import { readConversation } from './records.ts';
import type { ConversationRow } from './tables.ts';

interface Occasion {
  conversation: ConversationRow;
  run: Run;
  /** That of the message. */
  position: number;
  signal: AbortSignal;
}

const RESUMED = '[From Keyporter: the person has granted your request. Go on with what they asked.]';
const TOLD_TO_VISITORS = 'The assistant could not finish its answer. Please try again.';

/** Takes the turn for one message, and writes its reply however the turn ends. */
export async function answer(parts: ChatParts, { conversation, run, position, signal }: Occasion): Promise<void> {
  const { transcripts } = parts.runner;
  const output = new TurnOutput(parts, conversation, run);
  let text: string | undefined;
  let failure: KeyporterError | undefined;
  try {
    signal.throwIfAborted();
    const memory = await recall(parts, conversation.id);
    const [entry] = await readEntries(parts, conversation.id, { after: position - 1, limit: 1 });
    const said =
      entry?.kind === 'message'
        ? entry.text
        : await resumption(parts, entry?.kind === 'resume' ? entry.requestId : undefined);
    if (entry?.kind === 'message' && !entry.forwarded) memory.named.push(...namedHosts(said));
    if (entry?.kind === 'message') memory.timeZone = entry.timeZone ?? memory.timeZone;
    memory.history.push({ role: 'user', text: said });
    transcripts.add(run, { kind: 'task', text: said });
    await remember(parts, conversation, memory);
    text = await converse({ parts, conversation, run, memory, output }, signal).finally(() =>
      remember(parts, conversation, memory),
    );
    if (!text) throw new KeyporterError('model_error', 'The model ended without an answer. Reword your message.');
  } catch (error) {
    if (!(await readConversation(parts.db, conversation.id))) return;
    const { code, message } = explain(parts, run, error);
    transcripts.add(run, { kind: 'note', text: message });
    failure = new KeyporterError(code, run.mask.kept(message));
  }
  await parts.events
    .emit('turn-ended', conversation, failure)
    .catch((err: unknown) => parts.log.error({ err }, 'noting the end of a turn failed'));
  // The cause may name a provider, a server or a site, which are the workspace's business.
  const problem = failure
    ? { code: failure.code, detail: conversation.memberId ? failure.message : TOLD_TO_VISITORS }
    : null;
  await output.reply(position, text, problem);
}

/** After a write the model must not take the yes for leave to do the step again. */
async function resumption({ db }: ChatParts, requestId: string | undefined): Promise<string> {
  const request = await readRequest(db, requestId ?? '');
  if (request?.kind !== 'write') return RESUMED;
  return `[From Keyporter: ${endInWords(request)} Do not repeat the step. Read the page, and go on.]`;
}

/** The definition is read anew for each turn, and its limits bound that turn. */
async function converse(chat: ChatTurn, signal: AbortSignal): Promise<string> {
  const { parts, run, memory, output } = chat;
  const { db } = parts;
  const before = await findRow(db, 'runs', { id: run.id });
  const usage = { steps: 0, tokens: 0 };
  const closers: (() => unknown)[] = [];
  try {
    const definition = { ...(await findDefinition(db, run.caller.agent)), timeZone: memory.timeZone };
    const prepared = await prepareTurn(parts.runner, run, definition, signal, (close) => closers.push(close));
    const turn: Turn = {
      ...prepared,
      system: `${prepared.system}\n\n${await briefing(parts, chat.conversation)}`,
      extraTools: prepared.extraTools.map((tool) => ({
        ...tool,
        call: (input, signal) => output.step(tool.name, null, () => tool.call(input, signal)),
      })),
      history: memory.history,
      usage,
      signal,
      onText: (text) => output.hear(text),
      callTool: (_toolbox, _run, call) => output.step(call.name, call.input, () => callInChat(chat, call)),
      // A person is at hand, so the model tells them of a refusal.
      stopsAt: () => false,
    };
    return await takeTurn(parts.runner, run, turn);
  } finally {
    await Promise.allSettled(closers.map((close) => close()));
    const tokens = Math.min((before?.tokens ?? 0) + usage.tokens, 2 ** 31 - 1);
    await updateRows(db, 'runs', { id: run.id }, { steps: (before?.steps ?? 0) + usage.steps, tokens });
  }
}
