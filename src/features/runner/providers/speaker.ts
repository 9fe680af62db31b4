import type { LanguageModel } from 'ai';
import { DIALECTS, type Dialect } from './dialects.ts';
import type { Model } from './model.ts';

/** The packages that speak to one model. */
interface Speaker {
  sdk: typeof import('ai');
  language: LanguageModel;
}

const speakers = new WeakMap<Model, Speaker & { dialect: Dialect; way: Pick<Model, 'fetch'> }>();

/** Loads them once, and has their next request go through `fetch`. A model is asked one thing at a time. */
export async function speakerFor(model: Model, fetch: Model['fetch']): Promise<Speaker> {
  const [dialect] = model.dialects;
  const known = speakers.get(model);
  if (known?.dialect === dialect) {
    known.way.fetch = fetch;
    return known;
  }
  // The SDK would print its warnings to standard output.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const way = { fetch };
  const connection = { ...model, apiKey: model.key.reveal() };
  const language = await DIALECTS[dialect]({ ...connection, fetch: (...request) => way.fetch(...request) });
  const speaker = { sdk: await import('ai'), language, dialect, way };
  speakers.set(model, speaker);
  return speaker;
}
