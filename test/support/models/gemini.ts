import { NO_SIGNATURE } from './chat.ts';
import { blockOf, data, halves, type Json, Refusal, sign, textOf, type WireFormat } from './wire.ts';

const errorBody = (code: number, status: string, message: string) => ({ error: { code, message, status } });
const STOPS = { length: 'MAX_TOKENS', filter: 'SAFETY' };
/** What Google documents for a call that another model made. */
const NOT_OURS = 'skip_thought_signature_validator';
const SCHEMA_FIELDS =
  /^(?:type|format|title|description|nullable|enum|properties|required|items|anyOf|oneOf|allOf|default|pattern|(?:min|max)(?:imum|Items|Length))$/;

function refuse(message: string): never {
  throw new Refusal(400, errorBody(400, 'INVALID_ARGUMENT', message));
}

/** `parameters` takes a part of OpenAPI's schemas, not JSON Schema. */
function checkSchema(schema: Json = {}) {
  const unknown = Object.keys(schema).find((key) => !SCHEMA_FIELDS.test(key));
  if (unknown)
    refuse(
      `Invalid JSON payload received. Unknown name "${unknown}" at 'tools[0].function_declarations': Cannot find field.`,
    );
  if (schema.type === 'array' && !schema.items)
    refuse('GenerateContentRequest.tools[0].function_declarations: items: missing field.');
  for (const inner of [
    ...Object.values(schema.properties ?? {}),
    ...(schema.anyOf ?? []),
    ...(schema.items ? [schema.items] : []),
  ])
    checkSchema(inner);
}

/** `streamGenerateContent`. Gemini 3 wants the signature of each step of the present turn. */
export const gemini: WireFormat = {
  contentType: 'text/event-stream',
  errorBody,
  overloaded: data(errorBody(503, 'UNAVAILABLE', 'The model is overloaded. Please try again later.')),

  read(request, options) {
    const { contents, systemInstruction, tools = [] } = JSON.parse(request.body);
    const model = /^\/v1(?:beta)?\/models\/([^:]+):/.exec(request.url)?.[1];
    if (!model) throw new Refusal(404, '');
    const declared: Json[] = tools[0]?.functionDeclarations ?? [];
    for (const { parameters } of declared) checkSchema(parameters);
    const parts: Json[] = contents.flatMap((content: Json) => content.parts);
    const turnStart = contents.findLastIndex(
      ({ role, parts }: Json) => role === 'user' && parts.some(({ text }: Json) => text),
    );
    for (const { parts } of contents.slice(turnStart)) {
      const first = parts.find(({ functionCall }: Json) => functionCall);
      if (options.thinks && first && !first.thoughtSignature) refuse(NO_SIGNATURE);
    }
    const signed = parts.filter(({ thoughtSignature }) => thoughtSignature && thoughtSignature !== NOT_OURS);
    if (signed.some(({ thoughtSignature }) => thoughtSignature !== sign(options, model)))
      refuse('Corrupted thought signature.');
    if (parts.some(({ inlineData }) => inlineData?.mimeType === 'image/gif'))
      refuse('Unsupported MIME type: image/gif');
    return {
      ...{ model, blocks: [systemInstruction, ...declared, ...parts].map(blockOf), thoughts: signed.length },
      system: textOf(systemInstruction.parts),
      task: textOf(contents[0].parts),
      tools: declared.map(({ name }) => name),
      results: parts.flatMap(({ functionResponse }) => functionResponse?.response.content ?? []),
      images: parts.filter(({ inlineData }) => inlineData).length,
      step: contents.filter(({ role }: Json) => role === 'model').length,
    };
  },

  *events({ text = '', calls = [], cut, finish }, { input, cached, output }, { model }, options) {
    const chunk = (parts: object[], end?: object, usageMetadata?: object) =>
      data({
        candidates: [{ content: { role: 'model', parts }, index: 0, ...end }],
        usageMetadata,
        modelVersion: model,
      });
    const signed = options.thinks && { thoughtSignature: sign(options, model) };
    for (const part of halves(text)) yield chunk([{ text: part }]);
    for (const [index, { name, input: args = {} }] of calls.entries())
      yield chunk([{ functionCall: { name, args }, ...(index === 0 && signed) }]);
    const usage = { promptTokenCount: input, cachedContentTokenCount: cached, candidatesTokenCount: output };
    // Without a call, the signature comes last, on a part with no text.
    yield chunk(
      [{ text: '', ...(calls.length === 0 && signed) }],
      { finishReason: finish ?? STOPS[cut as 'length'] ?? 'STOP' },
      usage,
    );
    yield '';
  },
};
