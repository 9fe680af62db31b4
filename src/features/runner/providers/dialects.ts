import type { LanguageModel } from 'ai';
import type { ProviderApi } from '../../../contract/model-providers.ts';
import { azureAddresses } from './address.ts';
import type { Connection } from './connection.ts';
import { ollamaRoot, withoutTruncation } from './ollama.ts';

/** An API, or Azure's chat completions, which some deployments need in place of its Responses. */
export type Dialect = ProviderApi | 'azure-chat';

type Connect = (connection: Connection) => Promise<Exclude<LanguageModel, string>>;

/** Each provider's own AI SDK package, which is loaded when it is first asked. */
export const DIALECTS: Record<Dialect, Connect> = {
  anthropic: async (to) => (await import('@ai-sdk/anthropic')).createAnthropic(settingsOf(to))(to.name),

  'openai-responses': async (to) => (await import('@ai-sdk/openai')).createOpenAI(settingsOf(to)).responses(to.name),

  azure: (to) => azure(to, 'responses'),

  'azure-chat': (to) => azure(to, 'chat'),

  async gemini(to) {
    const settings = settingsOf(to);
    // Google's imitation of OpenAI lies under its own API.
    const baseURL = settings.baseURL.replace(/\/openai$/, '');
    // The name becomes part of the path, and any member can choose it.
    const name = encodeURIComponent(to.name).replace(/^(models|tunedModels)%2F/, '$1/');
    return (await import('@ai-sdk/google')).createGoogleGenerativeAI({ ...settings, baseURL })(name);
  },

  async openrouter(to) {
    const { createOpenRouter } = await import('@openrouter/ai-sdk-provider');
    return createOpenRouter({ ...settingsOf(to), compatibility: 'strict' }).chat(to.name);
  },

  cerebras: async (to) => (await import('@ai-sdk/cerebras')).createCerebras(settingsOf(to))(to.name),

  async ollama({ url, apiKey, name, contextTokens, fetch }) {
    const { createOllama } = await import('ollama-ai-provider-v2');
    const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    const baseURL = `${ollamaRoot(url)}/api`;
    return createOllama({ baseURL, headers, fetch: withoutTruncation(fetch, contextTokens) })(name);
  },

  async 'openai-compatible'(to) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    // The package keeps a thought signature under this name, and sends back only one that is under `google`.
    return createOpenAICompatible({ ...settingsOf(to), name: 'google', includeUsage: true })(to.name);
  },
};

function settingsOf({ url, apiKey, fetch }: Connection): Pick<Connection, 'apiKey' | 'fetch'> & { baseURL: string } {
  const withVersion: typeof fetch = (address, init) => {
    const target = new URL(String(address));
    for (const [name, value] of url.searchParams) target.searchParams.set(name, value);
    return fetch(target, init);
  };
  return { baseURL: url.origin + url.pathname, apiKey, fetch: withVersion };
}

/** The package builds its addresses by the host's name, which is wrong behind a gateway. */
async function azure({ url, apiKey, name, fetch }: Connection, api: 'responses' | 'chat'): ReturnType<Connect> {
  const addresses = azureAddresses(url);
  const { createAzure } = await import('@ai-sdk/azure');
  const provider = createAzure({ baseURL: url.origin, apiKey, fetch: (_, init) => fetch(addresses[api], init) });
  return provider[api](addresses.deployment ?? name);
}
