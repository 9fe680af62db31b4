/** The APIs that Keyporter speaks to model providers, as people know them. */
export const PROVIDER_APIS = {
  anthropic: 'Anthropic',
  'openai-responses': 'OpenAI Responses',
  azure: 'Azure OpenAI',
  gemini: 'Gemini',
  openrouter: 'OpenRouter',
  cerebras: 'Cerebras',
  ollama: 'Ollama',
  'openai-compatible': 'OpenAI-compatible',
} as const;
export type ProviderApi = keyof typeof PROVIDER_APIS;

/** What a person says that a provider is. With `openai` its address decides. */
export type ProviderKind = ProviderApi | 'openai';
export const PROVIDER_KINDS = ['openai', ...Object.keys(PROVIDER_APIS)] as [ProviderKind, ...ProviderKind[]];
