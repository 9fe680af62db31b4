import { randomInt } from 'node:crypto';
import type { ModelCheck } from '../../contract/api/definitions.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { TOOLS } from '../../tools/list.ts';
import { inputSchemaOf } from '../../tools/offer.ts';
import type { ModelStep, OfferedTool } from './ask.ts';
import type { History } from './history.ts';
import { modelError } from './providers/advice.ts';
import { Failure } from './providers/failure.ts';
import type { Model } from './providers/model.ts';
import { askWithRetries } from './retry.ts';

/** Node's clients stop waiting for a reply after five minutes. */
const CHECK_MS = 240_000;
/** About as many tokens as a page has. */
const LEDGER_LINES = 350;

const LEDGER: OfferedTool = {
  name: 'read_ledger',
  description: 'Read the ledger of a year.',
  inputSchema: { type: 'object', properties: { year: { type: 'integer' } }, required: ['year'] },
};

/**
 * Does in small what a run does: offers the real tools, has one called, and sends the reply back with a page of text.
 * A failure says which part it was.
 */
export async function checkModel(model: Model, stop: AbortSignal): Promise<ModelCheck> {
  const started = performance.now();
  const signal = AbortSignal.any([stop, AbortSignal.timeout(CHECK_MS)]);
  const real = TOOLS.map(({ name, description, input }) => ({ name, description, inputSchema: inputSchemaOf(input) }));
  const history: History = [{ role: 'user', text: `Call ${LEDGER.name} for 2020, then tell me its receipt number.` }];
  const question = {
    system: 'Use the tool that you are told to, and be brief.',
    history,
    tools: [...real, LEDGER],
    signal,
  };
  const step = async (part: string): Promise<ModelStep> => {
    const patience = { deadline: started + CHECK_MS, blameAfterMs: 0, retries: 0 };
    const reply = await askWithRetries(model, question, patience).catch((error: unknown) => {
      const known = signal.aborted ? modelError(model, new Failure('silent', { detail: 'in time' })) : error;
      throw known instanceof KeyporterError ? failed(part, known.message) : known;
    });
    if (reply.cut)
      throw failed(
        part,
        `The reply was cut off by the provider's ${reply.cut === 'length' ? 'length limit' : 'filter'}.`,
      );
    return reply;
  };

  const { parts, origin, calls } = await step('the first request');
  if (!calls.some(({ toolName }) => toolName === LEDGER.name)) {
    throw failed(
      'the tool call',
      'The model answers, but did not call the tool. Choose a model that calls tools, or turn that on in its server.',
    );
  }
  const receipt = String(randomInt(100_000, 1_000_000));
  const results = calls.map(({ toolCallId, toolName }, index) => {
    const text = index === calls.findIndex((call) => call.toolName === LEDGER.name) ? ledger(receipt) : 'Not needed.';
    return { callId: toolCallId, tool: toolName, failed: false, text };
  });
  history.push({ role: 'assistant', parts, origin }, { role: 'tool', results });
  const second = "the second step, after the model's tool call";
  if (!(await step(second)).text.replace(/\D/g, '').includes(receipt)) {
    throw failed(
      second,
      "The model did not repeat what the tool's result says. Give it a larger context, or choose another.",
    );
  }
  const [dialect] = model.dialects;
  const api = dialect === 'azure-chat' ? 'azure' : dialect;
  return { api, model: model.name, context: model.contextTokens ?? null, ms: Math.round(performance.now() - started) };
}

/** The number comes first, which is the end that a server cuts off. */
function ledger(receipt: string): string {
  const lines = Array.from({ length: LEDGER_LINES }, () => 'A box of tea was sent to the shop and paid for.');
  return [`The receipt number is ${receipt}.`, ...lines].join('\n');
}

function failed(part: string, why: string): KeyporterError {
  return new KeyporterError('model_error', `The check failed at ${part}. ${why}`);
}
