import type { LanguageModel } from 'ai';
import { Secret } from '../../contract/secret.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import type { ProviderRow, RunnerStore } from './tables.ts';

export const VENDOR_URLS = { anthropic: 'https://api.anthropic.com/v1', openai: 'https://api.openai.com/v1' };

/** A model that is ready to be asked. */
export interface Model {
  provider: string;
  sdk: typeof import('ai');
  language: Exclude<LanguageModel, string>;
  /** Knows the key, which an endpoint may repeat in an error. */
  redactor: Redactor;
}

/** Unseals the provider's key, and loads the AI SDK. */
export async function openModel(
  sealer: RunnerStore['sealer'],
  fetch: typeof globalThis.fetch,
  row: ProviderRow,
): Promise<Model> {
  // Never undefined, or the SDK would send a key from the gateway's environment to this address.
  const apiKey = (await sealer.unseal<string>('modelProviders', row)).reveal();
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
  // The SDK would print its warnings to standard output.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  return { provider: row.name, sdk: await import('ai'), language: provider(row.model), redactor };
}
