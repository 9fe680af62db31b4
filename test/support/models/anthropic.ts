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
  THOUGHT,
  textOf,
  type WireFormat,
} from './wire.ts';

const errorBody = (_status: number, type: string, message: string) => ({ type: 'error', error: { type, message } });
const MOST_IMAGE_BYTES = 5 * 2 ** 20;
const STOPS = { length: 'max_tokens', filter: 'refusal' };

function refuse(message: string): never {
  throw new Refusal(400, errorBody(400, 'invalid_request_error', message));
}

function checkBlock(block: Json, at: string, next: Json[]) {
  if (block.type === 'text' && !block.text.trim())
    refuse('messages: text content blocks must contain non-whitespace text');
  if (block.type === 'image' && block.source.data.length > MOST_IMAGE_BYTES)
    refuse(`${at}.image.source.base64: image exceeds 5 MB maximum: ${block.source.data.length} bytes > 5242880 bytes`);
  if (block.type !== 'tool_use') return;
  if (!/^[\w-]+$/.test(block.id)) refuse(`${at}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
  if (!next.some(({ tool_use_id }) => tool_use_id === block.id))
    refuse(`${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${block.id}.`);
}

/** The Messages API. A thinking block is bound to the tools, the system prompt and all messages before it. */
export const anthropic: WireFormat = {
  contentType: 'text/event-stream',
  errorBody,
  overloaded: named('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),

  read(request, options) {
    const { model, system, tools = [], messages, max_tokens } = JSON.parse(request.body);
    if (!request.headers['anthropic-version']) refuse('anthropic-version: header is required');
    if (!max_tokens) refuse('max_tokens: Field required');
    const blocks = [...tools, ...listOf(system)].map(blockOf);
    const binding = () => blocks.map(({ text }) => text).join();
    for (const [index, { content }] of messages.entries()) {
      for (const [place, block] of listOf(content).entries()) {
        const at = `messages.${index}.content.${place}`;
        checkBlock(block, at, listOf(messages[index + 1]?.content));
        if (block.type === 'thinking' && block.signature !== sign(options, model, block.thinking, binding()))
          refuse(`${at}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`);
        blocks.push(blockOf(block));
      }
    }
    const marks = blocks.filter(({ marked }) => marked).length;
    if (marks > 4) refuse(`A maximum of 4 blocks with cache_control may be provided. Found ${marks}.`);
    const all = (type: string): Json[] =>
      messages.flatMap(({ content }: Json) => listOf(content)).filter((block: Json) => block.type === type);
    return {
      ...{ model, blocks, system: textOf(system), task: textOf(messages[0].content), cachesAtMarks: true },
      tools: tools.map(({ name }: Json) => name),
      results: all('tool_result').map(({ content }) => textOf(content)),
      images: all('image').length,
      step: messages.filter(({ role }: Json) => role === 'assistant').length,
      thoughts: all('thinking').length,
      binding: options.thinks ? binding() : undefined,
    };
  },

  *events({ text = '', calls = [], cut, finish }, { input, cached, written, output }, { model, binding }, options) {
    const usage = {
      input_tokens: input - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
      output_tokens: 1,
    };
    yield named('message_start', {
      message: { id: newId('msg_'), type: 'message', role: 'assistant', model, content: [], usage },
    });
    const blocks: [start: object, deltas: object[]][] = [];
    if (options.thinks) {
      const signature = { type: 'signature_delta', signature: sign(options, model, THOUGHT, binding) };
      const thinking = halves(THOUGHT).map((part) => ({ type: 'thinking_delta', thinking: part }));
      blocks.push([{ type: 'thinking', thinking: '' }, [...thinking, signature]]);
    }
    if (text)
      blocks.push([{ type: 'text', text: '' }, halves(text).map((part) => ({ type: 'text_delta', text: part }))]);
    for (const use of calls) {
      const deltas = halves(argumentsOf(use)).map((part) => ({ type: 'input_json_delta', partial_json: part }));
      blocks.push([{ type: 'tool_use', id: newId('toolu_'), name: use.name, input: {} }, deltas]);
    }
    for (const [index, [start, deltas]] of blocks.entries()) {
      yield named('content_block_start', { index, content_block: start });
      for (const delta of deltas) yield named('content_block_delta', { index, delta });
      yield named('content_block_stop', { index });
    }
    const reason = finish ?? STOPS[cut as 'length'] ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
    yield named('message_delta', {
      delta: { stop_reason: reason, stop_sequence: null },
      usage: { output_tokens: output },
    });
    yield named('message_stop', {});
  },
};
