import type { ServerResponse } from 'node:http';
import type { Client } from '../../src/client/client.ts';
import { type SeenRequest, serve } from './http.ts';

export type Wire = 'anthropic' | 'openai';
export type ToolUse = { name: string; input?: unknown };

/** One request to the model, in the same shape for both wire formats. */
export interface Prompt {
  model: string;
  system: string;
  /** The first message of the user. */
  task: string;
  tools: string[];
  /** The text of every tool result so far, oldest first. */
  results: string[];
  /** The latest tool result. */
  last: string;
  images: number;
  /** How many replies the model has given in this history. */
  step: number;
  request: SeenRequest;
}

/** A string is a final answer. A string as `input` is sent as it is, for broken JSON. */
export type Reply =
  | string
  | { text?: string; calls?: ToolUse[]; tokens?: number; cut?: 'length' | 'connection' | 'overloaded' }
  | { status: number; headers?: Record<string, string>; message?: string; type?: string };
export type Move = Reply | ((prompt: Prompt) => Reply | Promise<Reply>);
/** A list is played by `step`, so runs side by side each get all of it. Past its end the model says "Done." */
export type Script = Move[] | ((prompt: Prompt) => Reply | Promise<Reply>);

export const MODEL_KEY = 'sk-test-0f9e8d7c6b5a43210fedcba987654321';

export const call = (name: string, input: unknown = {}) => ({ calls: [{ name, input }] });

/**
 * A scripted stand-in for the Anthropic Messages API and for OpenAI chat completions, streaming as both document.
 *
 * @example
 * const model = await using(startModel([call('authenticated_fetch', { url }), ({ last }) => `I read: ${last}`]));
 * const name = await model.connect(gateway.owner); // the `model` of a definition
 */
export async function startModel(script: Script = []) {
  const prompts: Prompt[] = [];
  const state = { script };
  const server = await serve(async (request, response) => {
    const wire = request.url.endsWith('/messages') ? 'anthropic' : 'openai';
    if (wire === 'openai' && !request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    const prompt = readPrompt(request);
    prompts.push(prompt);
    const move = Array.isArray(state.script) ? (state.script[prompt.step] ?? 'Done.') : state.script;
    const reply = await Promise.resolve(move)
      .then((given) => (typeof given === 'function' ? given(prompt) : given))
      .catch((error): Reply => ({ status: 400, message: `The script failed: ${error}` }));
    answer(wire, typeof reply === 'string' ? { text: reply } : reply, response);
  });
  return {
    ...server,
    prompts,
    play(next: Script) {
      state.script = next;
    },
    /** Every byte of every request body. */
    sentText: () => server.seen.map(({ body }) => body).join('\n'),
    /** Adds this server as a provider, and gives the provider's name. */
    async connect(admin: Client, kind: Wire = 'anthropic', name = `scripted-${server.port}`) {
      const body = { kind, url: `${server.url}/v1`, apiKey: MODEL_KEY, model: 'scripted' };
      await admin.call('PUT /api/v1/model-providers/{name}', { name, body });
      return name;
    },
  };
}

export type ScriptedModel = Awaited<ReturnType<typeof startModel>>;

type Block = { type: string; text?: string; content?: Content };
type Content = string | Block[] | null | undefined;
type Message = { role: string; content: Content };

const blocksOf = (content: Content): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
const textOf = (content: Content) =>
  blocksOf(content)
    .map(({ text }) => text ?? '')
    .join('');

function readPrompt(request: SeenRequest): Prompt {
  const body = JSON.parse(request.body);
  const messages: Message[] = body.messages;
  const first = (role: string) => messages.find((message) => message.role === role)?.content;
  const results = messages.flatMap(({ role, content }) =>
    role === 'tool'
      ? [textOf(content)]
      : blocksOf(content).flatMap((block) => (block.type === 'tool_result' ? [textOf(block.content)] : [])),
  );
  return {
    model: body.model,
    system: textOf(body.system ?? first('system')),
    task: textOf(first('user')),
    tools: (body.tools ?? []).map((tool: ToolUse & { function?: ToolUse }) => (tool.function ?? tool).name),
    results,
    last: results.at(-1) ?? '',
    images: messages.flatMap(({ content }) => blocksOf(content)).filter(({ type }) => type.startsWith('image')).length,
    step: messages.filter(({ role }) => role === 'assistant').length,
    request,
  };
}

type Said = Exclude<Reply, string | { status: number }>;
let ids = 0;
const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
const argumentsOf = ({ input = {} }: ToolUse) => (typeof input === 'string' ? input : JSON.stringify(input));

function answer(wire: Wire, reply: Exclude<Reply, string>, response: ServerResponse) {
  if ('status' in reply) {
    const { status, headers, message = 'Scripted failure', type = 'api_error' } = reply;
    response.writeHead(status, { ...headers, 'content-type': 'application/json' });
    return response.end(JSON.stringify({ ...(wire === 'anthropic' && { type: 'error' }), error: { type, message } }));
  }
  const events = [...(wire === 'anthropic' ? anthropicEvents(reply) : openAiEvents(reply))];
  if (reply.cut === 'connection' || reply.cut === 'overloaded') events.splice(-2);
  if (reply.cut === 'overloaded') {
    events.push(named('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }));
  }
  return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
}

const named = (type: string, data: object) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

function* anthropicEvents({ text = '', calls = [], tokens = 100, cut }: Said) {
  const usage = { input_tokens: tokens - 10, output_tokens: 1 };
  const message = { id: `msg_${++ids}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
  yield named('message_start', { message });
  const blocks = calls.map((use) => ({
    start: { type: 'tool_use', id: `toolu_${++ids}`, name: use.name, input: {} } as object,
    deltas: halves(argumentsOf(use)).map((part): object => ({ type: 'input_json_delta', partial_json: part })),
  }));
  const deltas = halves(text).map((part) => ({ type: 'text_delta', text: part }));
  if (text) blocks.unshift({ start: { type: 'text', text: '' }, deltas });
  for (const [index, block] of blocks.entries()) {
    yield named('content_block_start', { index, content_block: block.start });
    for (const delta of block.deltas) yield named('content_block_delta', { index, delta });
    yield named('content_block_stop', { index });
  }
  const reason = cut ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
  yield named('message_delta', { delta: { stop_reason: reason, stop_sequence: null }, usage: { output_tokens: 10 } });
  yield named('message_stop', {});
}

function* openAiEvents({ text = '', calls = [], tokens = 100, cut }: Said) {
  const head = { id: `chatcmpl-${++ids}`, object: 'chat.completion.chunk', created: 1, model: 'scripted' };
  const chunk = (delta: object, reason: string | null = null, usage?: object) =>
    `data: ${JSON.stringify({ ...head, choices: [{ index: 0, delta, finish_reason: reason }], usage })}\n\n`;
  yield chunk({ role: 'assistant', content: '' });
  for (const content of halves(text)) yield chunk({ content });
  for (const [index, use] of calls.entries()) {
    const opening = { index, id: `call_${++ids}`, type: 'function', function: { name: use.name, arguments: '' } };
    yield chunk({ tool_calls: [opening] });
    for (const part of halves(argumentsOf(use)))
      yield chunk({ tool_calls: [{ index, function: { arguments: part } }] });
  }
  const usage = { prompt_tokens: tokens - 10, completion_tokens: 10, total_tokens: tokens };
  yield chunk({}, cut ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop', usage);
  yield 'data: [DONE]\n\n';
}
