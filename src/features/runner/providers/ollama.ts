import { z } from 'zod';
import type { Connection } from './connection.ts';

/** Room for the tools and four pages. Ollama's own default can be 4,096. */
const LEAST_CONTEXT = 32_768;
const LOOKUP_MS = 10_000;
const LAST_LINE_BYTES = 2000;

const Shown = z.object({
  parameters: z.string().default(''),
  capabilities: z.array(z.string()).optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  remote_host: z.string().optional(),
});
const Loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().default(0) })) });

export function ollamaRoot({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/(?:v1|api)?$/, '');
}

/**
 * Asks Ollama about a model. The context is never less than its owner has set, nor more than it was trained for.
 *
 * @returns Undefined if what answers there does not know the question.
 */
export async function describeOllamaModel(
  { url, apiKey, name, contextTokens, fetch }: Connection,
  stop: AbortSignal,
): Promise<{ contextTokens: number; takesPictures: boolean } | undefined> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(LOOKUP_MS)]);
  const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  const look = async (path: string, init?: RequestInit): Promise<unknown> => {
    const reply = await fetch(`${ollamaRoot(url)}/api/${path}`, { ...init, headers, signal });
    const body = await reply.json().catch(() => null);
    return reply.ok ? body : null;
  };
  // The request itself will meet a failure again, and explain it.
  const [show, ps] = await Promise.all([
    look('show', { method: 'POST', body: JSON.stringify({ model: name }) }).catch(() => ({})),
    look('ps').catch(() => null),
  ]);
  const shown = Shown.safeParse(show).data;
  if (!shown) return undefined;
  const [, length] = Object.entries(shown.model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key)) ?? [];
  const trained = Number(length) || undefined;
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters)?.[1] ?? 0);
  const loaded = Loaded.safeParse(ps).data?.models.find((model) => [name, `${name}:latest`].includes(model.name));
  const isHosted = Boolean(shown.remote_host) || url.hostname === 'ollama.com';
  const usual = (isHosted && trained) || Math.max(LEAST_CONTEXT, inModelfile, loaded?.context_length ?? 0);
  return {
    contextTokens: Math.min(contextTokens ?? usual, trained ?? Number.POSITIVE_INFINITY),
    takesPictures: shown.capabilities?.includes('vision') ?? true,
  };
}

/** Makes Ollama refuse what it would cut. Its package cannot say so, and turns thinking off unasked. */
export function withoutTruncation(fetch: Connection['fetch'], contextTokens = LEAST_CONTEXT): Connection['fetch'] {
  return async (address, init) => {
    const { think: _, ...request } = JSON.parse(String(init?.body));
    const body = JSON.stringify({ ...request, truncate: false, shift: false, options: { num_ctx: contextTokens } });
    const reply = await fetch(address, { ...init, body });
    return reply.ok && reply.body ? new Response(reply.body.pipeThrough(failingUnlessDone()), reply) : reply;
  };
}

/** The package only prints an error that comes in the stream, and takes a stream that broke off after a call as whole. */
function failingUnlessDone(): TransformStream<Uint8Array, Uint8Array> {
  let end = '';
  return new TransformStream({
    transform(chunk, controller) {
      end = end.slice(-LAST_LINE_BYTES) + Buffer.from(chunk).toString('latin1');
      if (/^\{"error":/m.test(end)) throw new Error('Ollama reported an error');
      controller.enqueue(chunk);
    },
    flush() {
      if (!/"done": ?true/.test(end)) throw new Error('The reply broke off');
    },
  });
}
