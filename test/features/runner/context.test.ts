import { expect, test } from 'vitest';
import type { History } from '../../../src/features/runner/history.ts';
import { fitPictures } from '../../../src/features/runner/pictures.ts';
import type { Model } from '../../../src/features/runner/providers/model.ts';
import { useGateway } from '../../support/fixtures.ts';
import { call, type Prompt } from '../../support/model.ts';
import { signedInPage } from '../../support/portal.ts';
import { SERVICES } from './services.ts';
import { grant, scriptedAgent, signedInSite } from './support.ts';

const gateway = useGateway();

/** A run that reads a page of about 3,500 tokens so many times. */
async function reading(times: number, given: Parameters<typeof scriptedAgent>[2], tool = 'authenticated_fetch') {
  const text = Array.from(
    { length: 250 },
    (_, index) => `<p>Order ${index} was sent to the shop, and it was paid in full.</p>`,
  );
  const { portal, site } = await signedInSite(gateway, {
    pages: { '/long': (_request, response) => response.end(signedInPage(text.join(''))) },
  });
  const script = ({ step }: Prompt) =>
    step < times ? call(tool, { url: `${portal.url}/long?page=${step}` }) : 'Read.';
  const { agent, model, run } = await scriptedAgent(gateway, script, { ...given, connections: [site.id] });
  await grant(gateway.owner, agent, site);
  const pagesIn = ({ results }: Prompt) => results.filter((result) => result.includes('Order 7 ')).length;
  return { ...(await run()), model, pages: model.prompts.map(pagesIn) };
}

test('Ollama is given a context that holds the pages, and is told to refuse what it would cut', async () => {
  const { outcome, model, pages } = await reading(2, SERVICES.ollama);
  expect([outcome?.answer, pages]).toEqual(['Read.', [0, 1, 2]]);
  const sent = JSON.parse(`${model.prompts[0]?.request.body}`);
  expect([sent.options, sent.truncate, sent.shift, sent.think]).toEqual([{ num_ctx: 32_768 }, false, false, undefined]);
});

test('a prompt is kept within a known context', async () => {
  const { outcome, model, pages } = await reading(3, { ...SERVICES.ollama, settings: { context: 8192 } });
  expect([outcome?.answer, pages, model.refusals]).toEqual(['Read.', [0, 1, 1, 1], []]);
});

test.each([
  ['Ollama', 'ollama', false, /takes less.*context is 2048 tokens/],
  ['an old Ollama', 'ollama', true, /cut the prompt short.*context is 2048 tokens/],
  ['any other server', 'openai', false, /cut the prompt short.*read 2048 tokens.*--context/],
] as const)('a page that does not fit %s gives no answer', async (_name, wire, old, told) => {
  const { outcome } = await reading(1, { wire, options: { counts: true, context: 2048, old } });
  expect(outcome).toMatchObject({ answer: null, problem: { detail: expect.stringMatching(told) } });
});

test('a count that stops growing shows a cut, and the request is made again with less', async () => {
  const { outcome, pages } = await reading(3, { wire: 'openai', options: { counts: true, context: 9500 } });
  expect([outcome?.answer, pages]).toEqual(['Read.', [0, 1, 2, 3, 2]]);
});

test('old pages stay while the cache pays for them, and then go at once, with the thinking that built on them', async () => {
  const { model, pages, tokens, cachedTokens } = await reading(7, SERVICES.anthropic, 'browser_open');
  expect([pages, model.refusals]).toEqual([[0, 1, 2, 3, 4, 5, 6, 2], []]);
  expect(cachedTokens).toBe(model.usages.reduce((sum, { cached }) => sum + cached, 0));
  expect(cachedTokens / tokens).toBeGreaterThan(0.6);
});

function png(width: number, bytes = 0) {
  const head = Buffer.from('89504e470d0a1a0a0000000d494844520000000000000001', 'hex');
  head.writeUInt32BE(width, 16);
  return Buffer.concat([head, Buffer.alloc(bytes)]).toString('base64');
}
const GIF = btoa('GIF89a\x01\x00\x01\x00');

test.each<[string, string[], Partial<Model>, string[]]>([
  ['a wrong type', [png(8000), GIF], {}, ['image/png', 'image/gif']],
  ['too many pixels', [png(8001)], {}, ['8000 pixels']],
  ['too many bytes', [png(10, 4 << 20)], {}, ['5 MB']],
  ['no picture', [btoa('<svg/>'), btoa('\xff\xd8\xff')], {}, ['format', 'format']],
  ['a GIF for Gemini', [GIF], { dialects: ['gemini'] }, ['format']],
  ['no vision', [png(10)], { takesPictures: false }, ['cannot be shown']],
  ['too many', Array(21).fill(png(10)), {}, ['too many', ...Array(20).fill('image/png')]],
])('pictures with %s', async (_name, pictures, given, told) => {
  const results = pictures.map((data) => ({
    callId: '',
    tool: '',
    text: '',
    failed: false,
    image: { mimeType: 'image/jpeg', data },
  }));
  const history: History = [{ role: 'tool', results }];
  await fitPictures(history, { dialects: ['anthropic'], takesPictures: true, ...given } as Model);
  expect(results.map(({ text, image }) => text || image.mimeType)).toEqual(
    told.map((text) => expect.stringContaining(text)),
  );
});
