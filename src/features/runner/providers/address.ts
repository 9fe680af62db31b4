import { KeyporterError } from '../../../contract/errors.ts';
import type { ProviderApi, ProviderKind } from '../../../contract/model-providers.ts';

const VENDOR_URLS: Partial<Record<ProviderKind, string>> = {
  anthropic: 'https://api.anthropic.com/v1',
  openai: 'https://api.openai.com/v1',
  'openai-responses': 'https://api.openai.com/v1',
  gemini: 'https://generativelanguage.googleapis.com/v1beta',
  openrouter: 'https://openrouter.ai/api/v1',
  cerebras: 'https://api.cerebras.ai/v1',
  ollama: 'http://localhost:11434',
};

const VENDOR_DOMAINS: Record<string, ProviderApi> = {
  'api.anthropic.com': 'anthropic',
  'api.openai.com': 'openai-responses',
  'openai.azure.com': 'azure',
  'cognitiveservices.azure.com': 'azure',
  'services.ai.azure.com': 'azure',
  'generativelanguage.googleapis.com': 'gemini',
  'openrouter.ai': 'openrouter',
  'api.cerebras.ai': 'cerebras',
  'ollama.com': 'ollama',
};

const OLLAMA_PORT = '11434';
const BASE_PATHS: Partial<Record<ProviderApi, string>> = {
  azure: '/openai/v1',
  gemini: '/v1beta',
  openrouter: '/api/v1',
};
/** People paste the address of the operation as often as the base of the API. */
const OPERATION = /(?:\/(?:chat\/completions|messages|responses|models\/[^/]+:\w+)|(?<=\/api)\/chat)?\/?$/;
const FIRST_AZURE_RESPONSES = '2025-03-01';

export function vendorUrl(kind: ProviderKind): string {
  const url = VENDOR_URLS[kind];
  if (url) return url;
  throw new KeyporterError('invalid_request', `A provider of the kind ${kind} has no usual address. Give its URL.`);
}

/** The API that a provider speaks: the one that a person named, or the one that its address is known for. */
export function apiOf({ kind, url }: { kind: ProviderKind; url: string }): ProviderApi {
  if (kind !== 'openai') return kind;
  const { hostname, port, pathname, searchParams } = new URL(url);
  const [, vendor] = Object.entries(VENDOR_DOMAINS).find(([domain]) => `.${hostname}`.endsWith(`.${domain}`)) ?? [];
  // Azure serves other makers' models there, over plain chat completions.
  if (vendor === 'azure' && pathname.startsWith('/models')) return 'openai-compatible';
  if (vendor) return vendor;
  if (searchParams.has('api-version') && pathname.includes('/openai')) return 'azure';
  return port === OLLAMA_PORT ? 'ollama' : 'openai-compatible';
}

/** The address as it is stored. Members can read it, so of its query, which may hold a key, only the version stays. */
export function baseUrlOf(kind: ProviderKind, given: URL): string {
  const path = given.pathname.replace(OPERATION, '') || (BASE_PATHS[apiOf({ kind, url: given.href })] ?? '/v1');
  const version = given.searchParams.get('api-version');
  return given.origin + path + (version ? `?${new URLSearchParams({ 'api-version': version })}` : '');
}

/** The provider with another of its models. Azure's address may name one too. */
export function withModel<Row extends { kind: ProviderKind; url: string }>(row: Row, model: string): Row {
  const deployment = (): string => `/deployments/${encodeURIComponent(model)}`;
  return {
    ...row,
    model,
    url: apiOf(row) === 'azure' ? row.url.replace(/\/deployments\/[^/?]+/, deployment) : row.url,
  };
}

/** Azure has an address for each deployment, a dated one for all of them, and an undated one under `/v1`. */
export function azureAddresses(url: URL): {
  chat: string;
  responses: string;
  deployment?: string;
  prefersChat: boolean;
} {
  const [, root = '', deployment] = /^(.*?)(?:\/deployments\/([^/]+))?$/.exec(url.pathname) ?? [];
  const version = url.searchParams.get('api-version') ?? '';
  const isDated = /^\d{4}-/.test(version);
  const undated = url.origin + root.replace(/\/openai$/, '/openai/v1');
  const query = isDated ? '' : url.search;
  const hasResponses = isDated && version >= FIRST_AZURE_RESPONSES && !root.endsWith('/v1');
  const prefersChat = isDated && deployment !== undefined;
  return {
    chat: prefersChat
      ? `${url.origin}${url.pathname}/chat/completions${url.search}`
      : `${undated}/chat/completions${query}`,
    responses: hasResponses ? `${url.origin}${root}/responses${url.search}` : `${undated}/responses${query}`,
    deployment,
    prefersChat,
  };
}
