import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { readErrorBody, readStreamError } from '../../../src/features/runner/providers/error-body.ts';
import { useGateway } from '../../support/fixtures.ts';
import { MODEL_KEY, type Reply, type Wire } from '../../support/model.ts';
import { ended, inTurn, scriptedAgent, silence } from './support.ts';

const gateway = useGateway();

const openAi = (message: string, code: string | null = null) => ({
  error: { message, type: 'invalid_request_error', code },
});
const claude = (type: string, message: string) => ({ type: 'error', error: { type, message } });
const google = (code: number, status: string, message: string, ...details: object[]) => ({
  error: { code, message, status, details },
});
const googleQuota = (quotaId: string) =>
  google(
    429,
    'RESOURCE_EXHAUSTED',
    'You exceeded your current quota, please check your plan and billing details.',
    { violations: [{ quotaId }] },
    { retryDelay: '0.001s' },
  );
const page = (title: string) => `<!DOCTYPE html><html><head><title>${title}</title></head><body>…</body></html>`;

/** The wire, the status, the body, what the person is told, and whether it is tried again. */
const REFUSALS: [Wire, number, unknown, RegExp, true?][] = [
  [
    'anthropic',
    400,
    claude('invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'),
    /no credit.*balance is too low.*Add credit/,
  ],
  ['openai-responses', 429, openAi('You exceeded your current quota.', 'insufficient_quota'), /no credit/],
  [
    'openrouter',
    402,
    { error: { code: 402, message: 'This request requires more credits, or fewer max_tokens.' } },
    /no credit/,
  ],
  ['gemini', 429, googleQuota('GenerateRequestsPerDayPerProjectPerModel-FreeTier'), /no credit or quota/],
  ['gemini', 429, googleQuota('GenerateRequestsPerMinutePerProjectPerModel-FreeTier'), /limiting the rate/, true],
  [
    'cerebras',
    429,
    { message: 'Tokens per minute limit exceeded - too many tokens processed.', code: 'token_quota_exceeded' },
    /limiting the rate/,
    true,
  ],
  [
    'gemini',
    400,
    google(400, 'INVALID_ARGUMENT', 'API key not valid.', { reason: 'API_KEY_INVALID' }),
    /accept its key/,
  ],
  ['openai', 401, openAi(`${'x'.repeat(385)} ${MODEL_KEY}`), /accept its key(?!.*sk-test)/],
  ['anthropic', 404, claude('not_found_error', 'model: claude-x'), /not have this model.*claude-x/],
  [
    'openai-responses',
    400,
    openAi("The requested model 'x' does not exist.", 'model_not_found'),
    /not have this model/,
  ],
  [
    'azure',
    404,
    { error: { code: 'DeploymentNotFound', message: 'The API deployment for this resource does not exist.' } },
    /deployment's name/,
  ],
  ['ollama', 404, { error: "model 'scripted' not found" }, /ollama pull scripted/],
  ['ollama', 400, { error: 'registry.ollama.ai/library/llama3.2-vision does not support tools' }, /cannot call tools/],
  [
    'openrouter',
    404,
    { error: { code: 404, message: 'No endpoints found that support tool use.' } },
    /cannot call tools/,
  ],
  [
    'openai',
    400,
    { object: 'error', message: '"auto" tool choice requires --enable-auto-tool-choice' },
    /cannot call tools/,
  ],
  ['openrouter', 404, { error: { code: 404, message: 'No endpoints found that support image input' } }, /with vision/],
  ['ollama', 404, { error: "model 'llama3.2-vision' not found" }, /ollama pull/],
  [
    'anthropic',
    400,
    claude('invalid_request_error', 'prompt is too long: 210000 tokens > 200000 maximum'),
    /larger context/,
  ],
  ['anthropic', 529, claude('overloaded_error', 'Overloaded'), /overloaded.*6 tries/, true],
  [
    'azure',
    400,
    openAi(
      "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
      'content_filter',
    ),
    /content filter/,
  ],
  [
    'openrouter',
    400,
    { error: { message: 'Provider returned error', metadata: { raw: JSON.stringify(openAi('Odd.')) } } },
    /returned error Odd\./,
  ],
  [
    'openai',
    422,
    { detail: [{ msg: 'Field required', input: { message: 'an image of a page' } }] },
    /refused the request \(422: "Field required"\)/,
  ],
  ['openai', 200, page('Open WebUI'), /web page.*Open WebUI.*URL/],
  ['anthropic', 404, page('Not Found'), /web page.*URL/],
  ['openai', 502, page('502 Bad Gateway'), /overloaded or down/, true],
  [
    'openai',
    200,
    { error: 'Unexpected endpoint or method. (POST /chat/completions)' },
    /no such API.*Unexpected endpoint/,
  ],
  ['openai', 504, openAi('The request took too long.'), /overloaded or down/, true],
  ['openai', 400, '', /refused the request \(400\)\./],
];

test.for(REFUSALS)('%s, %i: %j', async ([wire, status, body, told, isRetried]) => {
  const headers: Record<string, string> = wire === 'gemini' ? {} : { 'retry-after-ms': '1' };
  const { model, run } = await scriptedAgent(gateway, () => ({ status, body, headers }), { wire });
  expect((await run()).outcome?.problem).toEqual({ code: 'model_error', detail: expect.stringMatching(told) });
  expect(model.prompts).toHaveLength(isRetried ? 6 : 1);
});

test('any body can be read', () => {
  const key = fc.constantFrom('error', 'message', 'detail', 'code', 'response', 'type', 'raw', 'details');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, fc.jsonValue({ maxDepth: 1 }), fc.dictionary(key, tie('value'))),
  }));
  const body = fc.oneof(
    fc.string(),
    value.map((json) => JSON.stringify(json)),
  );
  const property = fc.property(body, (text) => {
    expect(readErrorBody(text).message).not.toContain('\n');
    expect(readStreamError(`data: ${text}\n\n`)?.message ?? '').not.toContain('\n');
  });
  fc.assert(property, { seed: 18, numRuns: 200 });
});

test.each<[string, Wire, string, RegExp | null]>([
  ['an end of sequence', 'openai', 'eos', null],
  ["Mistral's full context", 'openai', 'model_length', /length limit/],
  ["Claude's full context", 'anthropic', 'model_context_window_exceeded', /length limit/],
  ['a recitation', 'gemini', 'RECITATION', /content filter/],
  ['a lack of resources', 'openai', 'insufficient_system_resource', /no complete reply/],
  ['an end that Gemini does not explain', 'gemini', 'OTHER', /no complete reply/],
])('%s is taken for what it is', async (_name, wire, finish, told) => {
  const script = inTurn({ text: 'Half', finish }, { status: 400, message: 'After no complete reply' });
  const { outcome } = await (await scriptedAgent(gateway, script, { wire })).run();
  expect([outcome?.answer, outcome?.problem?.detail]).toEqual(
    told ? [null, expect.stringMatching(told)] : ['Half', undefined],
  );
});

test('silence is given up, retried once and blamed on the provider, and a slow reply is waited for', async () => {
  const settings = { timeout: 1 };
  const outcomeOf = async (script: () => Reply | Promise<Reply>, given = {}) => {
    const { model, run } = await scriptedAgent(gateway, script, { settings, ...given });
    const { outcome, waiting } = await run();
    expect(waiting).toBeNull();
    return `${model.prompts.length}: ${outcome?.answer ?? `${outcome?.problem?.code} ${outcome?.problem?.detail}`}`;
  };
  const outcomes = await Promise.all([
    outcomeOf(silence),
    outcomeOf(inTurn({ text: 'Hal', cut: 'hang' }, 'Whole.')),
    outcomeOf(() => ({ text: 'Slow.', dripMs: 200 }), { options: { thinks: true } }),
    outcomeOf(silence, { settings: {}, limits: { seconds: 1 } }),
  ]);
  expect(outcomes).toEqual([
    expect.stringMatching(/^2: model_error .* sent nothing for 1 s, in 2 tries.*--timeout/),
    '2: Whole.',
    '1: Slow.',
    expect.stringMatching(/^1: model_error .* sent nothing .* until time ran out/),
  ]);
});

test('a wait is shown on the run while it lasts, and kept in its transcript', async () => {
  const { owner } = gateway;
  const { start } = await scriptedAgent(gateway, () => ({ status: 429, headers: { 'retry-after': '60' } }));
  const { id } = await start();
  const told = expect.stringMatching(/limiting the rate.*again after 60 s \(try 2\)/);
  await vi.waitFor(
    async () => expect((await owner.call('GET /api/v1/runs/{id}', { id })).waiting).toEqual(told),
    20_000,
  );
  await owner.call('POST /api/v1/runs/{id}/cancel', { id });
  expect(await ended(owner, { id })).toMatchObject({ status: 'cancelled', waiting: null });
  expect((await owner.call('GET /api/v1/runs/{id}/transcript', { id }))[1]).toMatchObject({ kind: 'note', text: told });
});
