import { Secret } from '../../../contract/secret.ts';
import { Redactor } from '../../../core/redact/redactor.ts';
import type { ProviderRow, RunnerStore } from '../tables.ts';
import { apiOf, azureAddresses } from './address.ts';
import type { Connection } from './connection.ts';
import type { Dialect } from './dialects.ts';
import { describeOllamaModel } from './ollama.ts';

/** A model that is ready to be asked, with what has been learnt of it since it was opened. */
export interface Model extends Omit<Connection, 'apiKey'> {
  provider: Pick<ProviderRow, 'id' | 'name' | 'kind' | 'timeout'>;
  key: Secret<string>;
  /** Knows the key, which an endpoint may repeat in an error. */
  redactor: Redactor;
  /** Those that it has spoken, the present one first. */
  dialects: [Dialect, ...Dialect[]];
  takesPictures: boolean;
  /** Some servers refuse to be sent the reasoning that they gave. */
  takesReasoning: boolean;
}

const OTHER_API: Partial<Record<Dialect, Dialect>> = {
  azure: 'azure-chat',
  'azure-chat': 'azure',
  'openai-compatible': 'openai-responses',
};

/** Unseals the provider's key, and finds out how to speak to it. */
export async function openModel(
  sealer: RunnerStore['sealer'],
  fetch: typeof globalThis.fetch,
  row: ProviderRow,
  signal: AbortSignal,
): Promise<Model> {
  const key = await sealer.unseal<string>('modelProviders', row);
  const redactor = new Redactor();
  redactor.add(new Secret(key.reveal()), 'token');
  const { id, name, kind, timeout } = row;
  const api = apiOf(row);
  const url = new URL(row.url);
  const model: Model = {
    ...{ provider: { id, name, kind, timeout }, url, key, redactor, fetch, name: row.model },
    dialects: [api === 'azure' && azureAddresses(url).prefersChat ? 'azure-chat' : api],
    contextTokens: row.context ?? undefined,
    takesPictures: true,
    takesReasoning: true,
  };
  if (api !== 'ollama') return model;
  const described = await describeOllamaModel({ ...model, apiKey: key.reveal() }, signal);
  // Other servers borrow Ollama's port.
  return described || kind === 'ollama' ? { ...model, ...described } : { ...model, dialects: ['openai-compatible'] };
}

/** Goes over to the provider's other API, unless a person chose this one or that was tried. Says whether it did. */
export function switchApi({ dialects, provider }: Model): boolean {
  const next = OTHER_API[dialects[0]];
  if (!next || dialects.includes(next) || provider.kind === 'openai-compatible') return false;
  dialects.unshift(next);
  return true;
}
