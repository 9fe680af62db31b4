import type { ProviderSettings, Wire } from '../../support/model.ts';
import type { Options } from '../../support/models/wire.ts';

export type Service = { wire: Wire; settings: ProviderSettings; options: Options };

const service = (wire: Wire, model: string, service?: Options['service']): Service => ({
  wire,
  settings: { model },
  options: { service, thinks: true, counts: true },
});

/** A reasoning model of each provider, as the gateway is told of it and as its stand-in plays it. */
export const SERVICES = {
  anthropic: service('anthropic', 'claude-opus-5-5'),
  openai: service('openai-responses', 'gpt-5.6', 'openai'),
  azure: service('azure', 'my-deployment', 'azure'),
  gemini: service('gemini', 'gemini-3-pro'),
  openrouter: service('openrouter', 'google/gemini-3-pro', 'openrouter'),
  cerebras: service('cerebras', 'gpt-oss-120b', 'cerebras'),
  ollama: service('ollama', 'qwen3'),
  compatible: service('openai', 'kimi-k2'),
  'Gemini behind a gateway': service('openai', 'gemini-3-pro', 'google'),
};
