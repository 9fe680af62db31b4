import type { SeenRequest } from '../http.ts';
import { errorBody, refuse } from './openai-errors.ts';
import {
  argumentsOf,
  blockOf,
  halves,
  type Json,
  listOf,
  named,
  newId,
  Refusal,
  sign,
  textOf,
  type WireFormat,
} from './wire.ts';

const STOPS = { length: 'max_output_tokens', filter: 'content_filter' };

/** Outside `/openai/v1` Azure wants a dated version, and for Responses a recent one. */
export function checkAzureAddress({ url }: SeenRequest) {
  const { pathname, searchParams } = new URL(url, 'http://azure.test');
  const version = searchParams.get('api-version');
  const fail = (status: number, code: string, message: string) => new Refusal(status, { error: { code, message } });
  if (/^\/openai\/v1\/(?:responses|chat\/completions)$/.test(pathname)) {
    if (/^\d/.test(version ?? '')) throw fail(400, 'BadRequest', 'API version not supported');
  } else if (!version || !/^\/openai\/(?:responses|deployments\/[^/]+\/chat\/completions)$/.test(pathname)) {
    throw fail(404, '404', 'Resource not found');
  } else if (pathname.endsWith('/responses') && version < '2025-03-01') {
    throw fail(
      400,
      'BadRequest',
      'Azure OpenAI Responses API is enabled only for api-version 2025-03-01-preview and later',
    );
  }
}

/** OpenAI's and Azure's Responses, for an account that stores nothing. */
export const responses: WireFormat = {
  contentType: 'text/event-stream',
  errorBody,
  overloaded: named('error', {
    sequence_number: 9,
    error: {
      type: 'service_unavailable_error',
      code: 'server_is_overloaded',
      message: 'Our servers are currently overloaded.',
    },
  }),

  read(request, options) {
    const { model, input, tools = [], include = [] } = JSON.parse(request.body);
    if (options.service === 'azure') checkAzureAddress(request);
    const isEncrypted = include.includes('reasoning.encrypted_content');
    if (isEncrypted && !options.thinks) refuse('Encrypted content is not supported with this model.');
    const of = (...kinds: string[]): Json[] => input.filter(({ type, role }: Json) => kinds.includes(role ?? type));
    for (const item of of('reasoning', 'item_reference')) {
      if (!item.encrypted_content)
        refuse(`Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`, 404);
      if (item.encrypted_content !== sign(options, model))
        refuse(`The encrypted content for item ${item.id} could not be verified.`);
    }
    for (const { call_id } of of('function_call')) {
      if (!of('function_call_output').some((output) => output.call_id === call_id))
        refuse(`No tool output found for function call ${call_id}.`);
    }
    const isReply = (item?: Json) => item?.role === 'assistant' || ['reasoning', 'function_call'].includes(item?.type);
    return {
      ...{ model, blocks: [...tools, ...input].map(blockOf), binding: isEncrypted ? sign(options, model) : undefined },
      system: textOf(of('system', 'developer')[0]?.content),
      task: textOf(of('user')[0]?.content),
      tools: tools.map(({ name }: Json) => name),
      results: of('function_call_output').map(({ output }) => textOf(output)),
      images: of('user').flatMap(({ content }) => listOf(content).filter(({ type }) => type === 'input_image')).length,
      step: input.filter((item: Json, index: number) => isReply(item) && !isReply(input[index - 1])).length,
      thoughts: of('reasoning').length,
    };
  },

  *events({ text = '', calls = [], cut, finish }, { input, cached, output }, { model, binding }, { thinks }) {
    yield named('response.created', { response: { id: newId('resp_'), created_at: 1, model } });
    const items: [item: Json, deltaType: string, deltas: string[]][] = [];
    if (thinks) items.push([{ type: 'reasoning', id: newId('rs_'), summary: [], encrypted_content: binding }, '', []]);
    if (text) items.push([{ type: 'message', id: newId('msg_'), role: 'assistant' }, 'output_text', halves(text)]);
    for (const use of calls) {
      const item = {
        type: 'function_call',
        id: newId('fc_'),
        call_id: newId('call_'),
        name: use.name,
        arguments: argumentsOf(use),
      };
      items.push([item, 'function_call_arguments', halves(item.arguments)]);
    }
    for (const [output_index, [item, type, deltas]] of items.entries()) {
      yield named('response.output_item.added', { output_index, item });
      for (const delta of deltas) yield named(`response.${type}.delta`, { item_id: item.id, output_index, delta });
      yield named('response.output_item.done', { output_index, item: { ...item, status: 'completed' } });
    }
    const reason = finish ?? STOPS[cut as 'length'];
    const usage = { input_tokens: input, input_tokens_details: { cached_tokens: cached }, output_tokens: output };
    yield named(reason ? 'response.incomplete' : 'response.completed', {
      response: { usage, incomplete_details: reason && { reason } },
    });
    yield '';
  },
};
