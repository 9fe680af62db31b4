import type { AnthropicProvider } from '@ai-sdk/anthropic';
import { Secret } from '../contract/secret.ts';
import type { Keyring } from '../records/keyring.ts';
import { Redactor } from '../redact/redactor.ts';
import type { ProviderRow } from '../store/tables/runner.ts';

export const VENDOR_URLS = { anthropic: 'https://api.anthropic.com/v1', openai: 'https://api.openai.com/v1' };

/** The AI SDK's model interface, which is the same for every provider. */
type LanguageModel = ReturnType<AnthropicProvider>;
export type ModelRequest = Parameters<LanguageModel['doStream']>[0];
export type Message = ModelRequest['prompt'][number];
export type StreamPart =
  Awaited<ReturnType<LanguageModel['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;

/** A model that is ready to be asked. */
export interface Model {
  provider: string;
  language: LanguageModel;
  /** Knows the key, which an endpoint may repeat in an error. */
  redactor: Redactor;
}

/** Unseals the provider's key, and loads its part of the AI SDK. */
export async function openModel(keyring: Keyring, fetch: typeof globalThis.fetch, row: ProviderRow): Promise<Model> {
  // Never undefined, or the SDK would send a key from the gateway's environment to this address.
  const apiKey = (await keyring.unseal<string>('modelProviders', row)).reveal();
  const redactor = new Redactor();
  redactor.add(new Secret(apiKey), 'token');
  const settings = { baseURL: row.url, apiKey, fetch };
  const provider =
    row.kind === 'anthropic'
      ? (await import('@ai-sdk/anthropic')).createAnthropic(settings)
      : (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
          ...settings,
          name: 'openaiCompatible',
          includeUsage: true,
        });
  return { provider: row.name, language: provider(row.model), redactor };
}
