import type { ToolCallPart } from 'ai';
import type { RunLimits } from '../../contract/api/definitions.ts';
import type { ToolResult } from '../../contract/api/tools.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import { findRow, updateRows } from '../../core/store/database.ts';
import { isObject } from '../../engines/readable/formats/json-value.ts';
import { untilAborted } from '../../engines/until-aborted.ts';
import { offeredTools } from '../../tools/offer.ts';
import type { Run } from '../../tools/runs/run.ts';
import { type SentCall, type Toolbox, ToolFailure, type ToolOutput } from '../../tools/tool.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';
import type { ModelStep, OfferedTool, Question } from './ask.ts';
import { type CallTool, Effects } from './effects.ts';
import { type CallResult, makeRoom } from './history.ts';
import type { Model } from './providers/model.ts';
import { askWithRetries, type Patience, RETRIES } from './retry.ts';
import { roomFor } from './room.ts';
import { showWaits } from './waits.ts';

/** A tool that only this run has, beside the gateway's own. */
export interface ExtraTool extends OfferedTool {
  /** The turn is over once a call of it succeeds. */
  endsTurn?: boolean;
  call(input: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult>;
}

/** The model's work from one message of the user to its answer. It adds to `history` and to `usage` as it goes. */
export interface Turn extends Omit<Question, 'tools' | 'onProgress'> {
  model: Model;
  extraTools: ExtraTool[];
  /** They bound `usage`, and the time of this turn. */
  limits: RunLimits;
  usage: { steps: number; tokens: number };
  /** How the gateway's tools are called: with or without waiting for a person. */
  callTool: CallTool;
  /** Whether a tool's refusal ends the turn. The model is told of any other, and goes on. */
  stopsAt(refusal: KeyporterError): boolean;
  /** Is told what came of each call. */
  onAnswer?(call: SentCall, answer: ToolOutput | KeyporterError): unknown;
}

type LoopParts = Core & { toolbox: Toolbox; transcripts: Transcripts };

/** The tokens of this turn that were read from the cache, and how its usage is stored. */
interface Meter {
  cached: number;
  save(): Promise<unknown>;
}

const CALLS_PER_STEP = 50;
/** Each write waits for the disk, which a fast model should not do at every step. */
const USAGE_SAVED_MS = 1000;
const HANG_MS = 120_000;
const LARGEST_INTEGER = 2 ** 31 - 1;

/**
 * Lets the model call tools until it answers. The history stays fit to go on from, however the turn ends.
 *
 * @returns The answer. If the signal is aborted, its reason is thrown.
 */
export async function takeTurn(parts: LoopParts, run: Run, turn: Turn): Promise<string> {
  const before = (await findRow(parts.db, 'runs', { id: run.id }))?.cachedTokens ?? 0;
  const timeUp = new AbortController();
  const ms = turn.limits.seconds * 1000;
  const timer = setTimeout(() => timeUp.abort(limitReached('seconds', turn.limits)), ms);
  const signal = AbortSignal.any([turn.signal, timeUp.signal]);
  const patience: Patience = {
    deadline: performance.now() + ms,
    // A turn that goes on from another has only what is left of the time, of which half says nothing.
    blameAfterMs: turn.usage.steps > 0 ? HANG_MS : Math.min(HANG_MS, ms / 2),
    retries: RETRIES,
    onWait: showWaits(parts, run),
    onNote: (text) => parts.transcripts.add(run, { kind: 'note', text }),
  };
  const meter: Meter = {
    cached: 0,
    save: () =>
      updateRows(
        parts.db,
        'runs',
        { id: run.id },
        { ...turn.usage, cachedTokens: Math.min(before + meter.cached, LARGEST_INTEGER) },
      ),
  };
  const effects = new Effects(run, turn.callTool);
  try {
    return await run.busyWith(() =>
      takeSteps(parts, run, { ...turn, signal, callTool: effects.callTool }, patience, meter),
    );
  } catch (error) {
    throw effects.warnOf(error);
  } finally {
    effects.close();
    clearTimeout(timer);
    await meter.save();
  }
}

async function takeSteps(parts: LoopParts, run: Run, turn: Turn, patience: Patience, meter: Meter): Promise<string> {
  const { model, system, history, usage, limits, signal } = turn;
  for (let savedAt = Number.NEGATIVE_INFINITY; ; ) {
    signal.throwIfAborted();
    for (const limit of ['steps', 'tokens'] as const)
      if (usage[limit] >= limits[limit]) throw limitReached(limit, limits);
    const tools = [...(await offeredTools(parts, run.caller, run.options)), ...turn.extraTools];
    const isUncached = usage.steps > 1 && meter.cached === 0;
    makeRoom(history, roomFor(model, { system, tools }, { limits, usage, isUncached }));
    const reply = await askWithRetries(model, { ...turn, tools }, patience);
    usage.steps++;
    usage.tokens += reply.tokens;
    meter.cached += reply.cachedTokens;
    if (performance.now() - savedAt > USAGE_SAVED_MS) {
      await meter.save();
      savedAt = performance.now();
    }
    if (reply.text) parts.transcripts.add(run, { kind: 'model', text: reply.text });
    if (reply.cut) throw cutShort(reply.cut);
    history.push({ role: 'assistant', parts: reply.parts, origin: reply.origin });
    if (reply.calls.length === 0 || (await answerCalls(parts, run, turn, reply))) return reply.text;
  }
}

/** Makes a reply's calls in order, since a later one may build on the page that an earlier one opened. */
async function answerCalls(parts: LoopParts, run: Run, turn: Turn, { calls }: ModelStep): Promise<boolean> {
  const results = calls.map(
    ({ toolCallId, toolName }): CallResult => ({
      callId: toolCallId,
      tool: toolName,
      failed: true,
      text: `Not carried out: the turn was stopped, or there were over ${CALLS_PER_STEP} calls at once.`,
    }),
  );
  turn.history.push({ role: 'tool', results });
  for (const [index, call] of calls.slice(0, CALLS_PER_STEP).entries()) {
    const extra = turn.extraTools.find(({ name }) => name === call.toolName);
    const answer = await untilAborted(turn.signal, () => makeCall(parts, run, turn, call, extra)).catch(toRefusal);
    const failed = answer instanceof KeyporterError;
    const { text, image, shows }: ToolOutput = failed
      ? { text: `${answer.code}: ${answer.message}`, ...(answer instanceof ToolFailure && answer.about) }
      : answer;
    Object.assign(results[index] ?? {}, { failed, text, image, shows });
    turn.signal.throwIfAborted();
    turn.onAnswer?.({ name: call.toolName, input: call.input }, answer);
    if (failed && turn.stopsAt(answer)) throw answer;
    if (!failed && extra?.endsTurn) return true;
  }
  return false;
}

async function makeCall(
  parts: LoopParts,
  run: Run,
  turn: Turn,
  call: ToolCallPart,
  extra?: ExtraTool,
): Promise<ToolOutput> {
  const { toolName: name, input } = call;
  const { signal } = turn;
  if (!isObject(input)) throw new KeyporterError('invalid_request', 'The arguments are not a JSON object. Call again.');
  if (!extra) return turn.callTool(parts.toolbox, run, { name, input, signal });
  return parts.toolbox.record(run, { name, input, signal }, () => extra.call(input, signal));
}

function toRefusal(error: unknown): KeyporterError {
  if (error instanceof KeyporterError) return error;
  throw error;
}

function limitReached(limit: keyof RunLimits, limits: RunLimits): KeyporterError {
  return new KeyporterError(
    'limit_reached',
    `The run reached its limit of ${limits[limit]} ${limit}. Give it a smaller task, or raise \`limits.${limit}\` in ` +
      "the agent's definition.",
  );
}

function cutShort(reason: NonNullable<ModelStep['cut']>): KeyporterError {
  return reason === 'length'
    ? new KeyporterError(
        'limit_reached',
        "The model's reply was cut off at its length limit, or at the end of its context. Ask for a shorter answer.",
      )
    : new KeyporterError('model_error', 'The provider withheld the reply with its content filter. Reword the task.');
}
