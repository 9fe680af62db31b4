import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Input } from '../../src/client/client.ts';
import type { ProviderKind } from '../../src/contract/model-providers.ts';
import { type SeenRequest, serve } from './http.ts';
import { anthropic } from './models/anthropic.ts';
import { promptCache } from './models/cache.ts';
import { chat } from './models/chat.ts';
import { gemini } from './models/gemini.ts';
import { ollama, shownByOllama } from './models/ollama.ts';
import { responses } from './models/responses.ts';
import { type Options, type Read, Refusal, type Said, tokensIn, type Usage, type WireFormat } from './models/wire.ts';

export type { ToolUse } from './models/wire.ts';
export type Wire = ProviderKind;
export type ProviderSettings = Partial<Input<'PUT /api/v1/model-providers/{name}'>['body']>;

/** One request to the model. */
export interface Prompt extends Read {
  /** The latest tool result. */
  last: string;
  request: SeenRequest;
}

/** A string is a final answer. A string as `input` is sent as it is, for broken JSON. */
export type Reply =
  string | Said | { status: number; headers?: Record<string, string>; message?: string; type?: string; body?: unknown };
export type Move = Reply | ((prompt: Prompt) => Reply | Promise<Reply>);
/**
 * A list is played by `step`, so runs side by side each get all of it. Past its end the model says "Done.", and it
 * passes `model check`.
 */
export type Script = Move[] | ((prompt: Prompt) => Reply | Promise<Reply>);

export const MODEL_KEY = 'sk-test-0f9e8d7c6b5a43210fedcba987654321';

export const call = (name: string, input: unknown = {}) => ({ calls: [{ name, input }] });

export const passCheck = ({ step, last }: Prompt): Reply =>
  step === 0 ? call('read_ledger', { year: 2020 }) : `It is ${/\d+/.exec(last)}.`;

const FORMATS: [RegExp, WireFormat][] = [
  [/\/messages$/, anthropic],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/:streamGenerateContent$/, gemini],
  [/^\/api\/chat$/, ollama],
];

/**
 * A scripted stand-in for model providers. The path of a request picks its wire format, and each format refuses what
 * its service is documented or reported to refuse.
 *
 * @example
 * const model = await using(startModel([call('authenticated_fetch', { url }), ({ last }) => `I read: ${last}`]));
 * const name = await model.connect(gateway.owner); // the `model` of a definition
 */
export async function startModel(script: Script = [], options: Options = {}) {
  const prompts: Prompt[] = [];
  const refusals: Refusal[] = [];
  const usages: Usage[] = [];
  const state = { script };
  const cache = promptCache();

  function replyTo(prompt: Prompt): Promise<Reply> {
    const { script } = state;
    const listed = (moves: Move[]) =>
      prompt.tools.includes('read_ledger') ? passCheck : (moves[prompt.step] ?? 'Done.');
    return Promise.resolve(Array.isArray(script) ? listed(script) : script)
      .then((given) => (typeof given === 'function' ? given(prompt) : given))
      .catch((error): Reply => ({ status: 400, message: `The script failed: ${error}` }));
  }

  function usageOf(read: Read, { tokens = 100 }: Said): Usage {
    if (!options.counts) return { input: tokens - 10, cached: 0, written: 0, output: 10 };
    return {
      input: Math.min(tokensIn(read.blocks), read.window ?? Number.POSITIVE_INFINITY),
      ...cache(read),
      output: 10,
    };
  }

  async function answer(format: WireFormat, request: SeenRequest, response: ServerResponse) {
    const read = format.read(request, options);
    const prompt = { ...read, last: read.results.at(-1) ?? '', request };
    prompts.push(prompt);
    const reply = await replyTo(prompt);
    const said = typeof reply === 'string' ? { text: reply } : reply;
    if ('status' in said) {
      const { status, headers, message = 'Scripted failure', type = 'api_error' } = said;
      return send(response, status, said.body ?? format.errorBody(status, type, message), headers);
    }
    const usage = usageOf(read, said);
    usages.push(usage);
    return stream(response, format, [...format.events(said, usage, read, options)], said);
  }

  const server = await serve((request, response) => {
    const [path = ''] = request.url.split('?');
    if (path === '/api/show') return send(response, 200, shownByOllama(options));
    const format = FORMATS.find(([pattern]) => pattern.test(path))?.[1];
    if (!format) return response.writeHead(404).end();
    return answer(format, request, response).catch((error) => {
      const refusal = error instanceof Refusal ? error : new Refusal(400, `The stand-in failed: ${error}`);
      refusals.push(refusal);
      send(response, refusal.status, refusal.body);
    });
  });
  return {
    ...server,
    /** The requests that were not refused. */
    prompts,
    refusals,
    usages,
    play(next: Script) {
      state.script = next;
    },
    /** Every byte of every request body. */
    sentText: () => server.seen.map(({ body }) => body).join('\n'),
    /** Adds this server as a provider, and gives the provider's name. */
    async connect(
      admin: Client,
      kind: Wire = 'anthropic',
      name = `scripted-${server.port}`,
      given: ProviderSettings = {},
    ) {
      const url = server.url + (given.url ?? (kind === 'azure' ? '/openai/v1' : '/v1'));
      const body = { kind, apiKey: MODEL_KEY, model: 'scripted', ...given, url };
      await admin.call('PUT /api/v1/model-providers/{name}', { name, body });
      return name;
    },
  };
}

export type ScriptedModel = Awaited<ReturnType<typeof startModel>>;

function send(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}) {
  const isText = typeof body === 'string';
  response.writeHead(status, { 'content-type': isText ? 'text/html' : 'application/json', ...headers });
  response.end(isText ? body : JSON.stringify(body));
}

async function stream(response: ServerResponse, format: WireFormat, events: string[], { cut, dripMs }: Said) {
  if (cut === 'connection' || cut === 'overloaded' || cut === 'hang') events.splice(-2);
  if (cut === 'overloaded') events.push(format.overloaded);
  response.writeHead(200, { 'content-type': format.contentType });
  for (const event of dripMs ? events : [events.join('')]) {
    if (dripMs) await sleep(dripMs);
    response.write(event);
  }
  if (cut !== 'hang') response.end();
}
