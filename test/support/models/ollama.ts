import { blockOf, halves, type Json, type Options, Refusal, THOUGHT, tokensIn, type WireFormat } from './wire.ts';

const DEFAULT_CONTEXT = 4096;
const TRAINED_CONTEXT = 131_072;
const line = (value: object) => `${JSON.stringify(value)}\n`;

/** The reply of `/api/show`. */
export const shownByOllama = ({ context = TRAINED_CONTEXT }: Options) => ({
  parameters: 'temperature 0.6',
  capabilities: ['completion', 'tools'],
  model_info: { 'general.architecture': 'qwen3', 'qwen3.context_length': context },
});

/** `/api/chat`, which cuts a prompt to its context unless it is told not to. */
export const ollama: WireFormat = {
  contentType: 'application/x-ndjson',
  errorBody: (_status, _type, error) => ({ error }),
  overloaded: line({ error: 'an error was encountered while running the model: unexpected EOF' }),

  read(request, { context = TRAINED_CONTEXT, old }) {
    const { model, messages, tools = [], options, truncate = true } = JSON.parse(request.body);
    if (messages.some(({ content }: Json) => typeof content !== 'string'))
      throw new Refusal(400, {
        error: 'json: cannot unmarshal array into Go struct field ChatRequest.messages.content of type string',
      });
    const window = Math.min(options?.num_ctx ?? DEFAULT_CONTEXT, context);
    const blocks = [...tools, ...messages].map(blockOf);
    if (!truncate && !old && tokensIn(blocks) > window) {
      throw new Refusal(400, {
        error:
          'the prompt is longer than the context length currently available to the model; shorten the prompt, ' +
          'adjust the context length in settings, or use a model with a longer context length',
      });
    }
    const of = (wanted: string): Json[] => messages.filter(({ role }: Json) => role === wanted);
    return {
      ...{ model, blocks, window, system: of('system')[0].content, task: of('user')[0].content },
      tools: tools.map((tool: Json) => tool.function.name),
      results: of('tool').map(({ content }) => content),
      images: messages.flatMap(({ images = [] }: Json) => images).length,
      step: of('assistant').length,
      thoughts: messages.filter(({ thinking }: Json) => thinking).length,
    };
  },

  *events({ text = '', calls = [], cut, finish }, { input, output }, { model }, { thinks }) {
    const chunk = (message: object, end?: object) =>
      line({
        model,
        created_at: '2026-01-01T00:00:00Z',
        message: { role: 'assistant', content: '', ...message },
        done: false,
        ...end,
      });
    if (thinks) yield chunk({ thinking: THOUGHT });
    for (const content of halves(text)) yield chunk({ content });
    for (const { name, input: given = {} } of calls)
      yield chunk({ tool_calls: [{ function: { name, arguments: given } }] });
    const done_reason = finish ?? (cut === 'length' ? 'length' : 'stop');
    yield chunk({}, { done: true, done_reason, prompt_eval_count: input, eval_count: output });
    yield '';
  },
};
