import { errorBody, refuse } from './openai-errors.ts';
import { checkAzureAddress } from './responses.ts';
import {
  argumentsOf,
  blockOf,
  data,
  halves,
  type Json,
  listOf,
  newId,
  type Options,
  Refusal,
  sign,
  THOUGHT,
  textOf,
  type WireFormat,
} from './wire.ts';

const STOPS = { length: 'length', filter: 'content_filter' };
export const NO_SIGNATURE = 'Function call is missing a thought_signature in functionCall parts.';

/** Says whether the reply came back with its reasoning, in the form that this service takes. */
function checkReasoning(message: Json, index: number, isThisTurn: boolean, model: string, options: Options): boolean {
  const { service, thinks } = options;
  if ('reasoning_content' in message && service === 'cerebras') {
    const at = `messages.${index}.assistant.reasoning_content`;
    const said = `${at}: property '${at}' is unsupported`;
    throw new Refusal(400, {
      message: said,
      type: 'invalid_request_error',
      param: 'validation_error',
      code: 'wrong_api_format',
    });
  }
  if ('reasoning_content' in message && service === 'groq')
    refuse(
      `'messages.${index}' : for 'role:assistant' the following must be satisfied[('messages.${index}' : property 'reasoning_content' is unsupported)]`,
    );
  if (service !== 'openrouter' && service !== 'google') return Boolean(message.reasoning_content ?? message.reasoning);
  const signature =
    message.reasoning_details?.find(({ type }: Json) => type === 'reasoning.encrypted')?.data ??
    message.tool_calls?.[0].extra_content?.google.thought_signature;
  if (signature && signature !== sign(options, model)) refuse('Corrupted thought signature.');
  if (signature || !thinks || !message.tool_calls || !isThisTurn) return Boolean(signature);
  if (service === 'google')
    throw new Refusal(400, [{ error: { code: 400, message: NO_SIGNATURE, status: 'INVALID_ARGUMENT' } }]);
  const raw = `Gemini models require OpenRouter reasoning details to be preserved in each request. Upstream error: ${NO_SIGNATURE}`;
  throw new Refusal(400, { error: { message: 'Provider returned error', code: 400, metadata: { raw } } });
}

/** Chat completions, as OpenAI, Azure, OpenRouter (with Gemini behind it), Cerebras, Groq and Google have them. */
export const chat: WireFormat = {
  contentType: 'text/event-stream',
  errorBody,
  overloaded: data({ error: { message: 'The server is overloaded.', type: 'server_error', code: 503 } }),

  read(request, options) {
    const { model, messages, tools = [] } = JSON.parse(request.body);
    const { service, thinks } = options;
    if (service === 'azure') checkAzureAddress(request);
    if (thinks && tools.length > 0 && (service === 'openai' || service === 'azure')) {
      refuse(
        `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. ` +
          "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
      );
    }
    const of = (...roles: string[]): Json[] => messages.filter(({ role }: Json) => roles.includes(role));
    const turnStart = messages.indexOf(of('user').at(-1));
    let thoughts = 0;
    for (const [index, message] of messages.entries()) {
      if (message.role === 'assistant')
        thoughts += Number(checkReasoning(message, index, index > turnStart, model, options));
      for (const [place, { id }] of (message.tool_calls ?? []).entries()) {
        if (messages[index + 1 + place]?.tool_call_id !== id)
          refuse(
            "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.",
          );
      }
    }
    // OpenRouter wraps a text in a list to mark it.
    const flat = messages.flatMap(({ content, ...rest }: Json) => [...listOf(content), rest]);
    return {
      ...{ model, thoughts, blocks: [...tools, ...flat].map(blockOf) },
      cachesAtMarks: service === 'openrouter' && model.startsWith('anthropic/'),
      system: textOf(of('system', 'developer')[0]?.content),
      task: textOf(of('user')[0]?.content),
      tools: tools.map((tool: Json) => tool.function.name),
      results: of('tool').map(({ content }) => textOf(content)),
      images: flat.filter(({ type }: Json) => type === 'image_url').length,
      step: of('assistant').length,
      window: options.context,
    };
  },

  *events({ text = '', calls = [], cut, finish }, { input, cached, output }, { model }, options) {
    const { service, thinks } = options;
    const head = { id: newId('chatcmpl-'), object: 'chat.completion.chunk', created: 1, model };
    const chunk = (delta: object, reason: string | null = null, usage?: object) =>
      data({ ...head, choices: [{ index: 0, delta, finish_reason: reason }], usage });
    const signature = sign(options, model);
    if (service === 'openrouter') yield ': OPENROUTER PROCESSING\n\n';
    yield chunk({ role: 'assistant', content: '' });
    if (thinks && service === 'openrouter') {
      const detail = { format: 'google-gemini-v1', index: 0 };
      yield chunk({ reasoning: THOUGHT, reasoning_details: [{ ...detail, type: 'reasoning.text', text: THOUGHT }] });
      yield chunk({
        reasoning_details: [{ ...detail, type: 'reasoning.encrypted', id: newId('tool_'), data: signature }],
      });
    } else if (thinks && service !== 'google') yield chunk({ [service ? 'reasoning' : 'reasoning_content']: THOUGHT });
    for (const content of halves(text)) yield chunk({ content });
    for (const [index, use] of calls.entries()) {
      // Kimi's ids look like this, and other providers refuse them.
      const id = service ? newId('call_') : newId(`functions.${use.name}:`);
      const signed = thinks &&
        service === 'google' &&
        index === 0 && { extra_content: { google: { thought_signature: signature } } };
      yield chunk({
        tool_calls: [{ index, id, type: 'function', function: { name: use.name, arguments: '' }, ...signed }],
      });
      for (const part of halves(argumentsOf(use)))
        yield chunk({ tool_calls: [{ index, function: { arguments: part } }] });
    }
    const usage = {
      ...{ prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
      prompt_tokens_details: { cached_tokens: cached },
    };
    yield chunk({}, finish ?? STOPS[cut as 'length'] ?? (calls.length > 0 ? 'tool_calls' : 'stop'), usage);
    yield 'data: [DONE]\n\n';
  },
};
