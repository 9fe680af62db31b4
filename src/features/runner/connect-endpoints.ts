import type { McpServer, McpServerInput, ModelProvider, ProviderInput } from '../../contract/api/definitions.ts';
import { Secret } from '../../contract/secret.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { type Database, updateRows } from '../../core/store/database.ts';
import { findNamed, listNamed } from '../../core/store/names.ts';
import { flag } from '../../core/store/tables.ts';
import { reachableUrl } from './dialed-fetch.ts';
import { defaultAmong, describeMcpServer, findEndpoint, listProviders, putEndpoint } from './endpoints.ts';
import { baseUrlOf, vendorUrl } from './providers/address.ts';
import type { ProviderRow, RunnerStore } from './tables.ts';

/** Saves a provider, in the caller's transaction. A stored key is never sent to another address. */
export async function putProvider(
  store: RunnerStore,
  admin: Member,
  name: string,
  { kind, url: address, model, apiKey, timeout, context }: ProviderInput,
): Promise<ModelProvider> {
  const { db, sealer, dialer } = store;
  const url = baseUrlOf(kind, reachableUrl(dialer, address ?? vendorUrl(kind)));
  // Agents that name no model stay with the provider that they have.
  const inUse = defaultAmong(await listNamed(db, 'modelProviders', admin.workspaceId));
  if (inUse) await markDefault(db, inUse);
  const before = await findNamed(db, 'modelProviders', admin.workspaceId, name);
  const keepsKey = apiKey === undefined && before?.url === url;
  const key = keepsKey ? await sealer.unseal<string>('modelProviders', before) : new Secret(apiKey ?? '');
  const facts = { hasKey: keepsKey ? before.hasKey : flag(!!apiKey), isDefault: before?.isDefault ?? null };
  const columns = { name, url, kind, model, timeout: timeout ?? null, context: context ?? null, ...facts };
  return describeProvider(db, await putEndpoint(store, 'modelProviders', admin, columns, key));
}

export async function makeDefault(db: Database, admin: Member, name: string): Promise<ModelProvider> {
  const provider = await findEndpoint(db, 'modelProviders', admin.workspaceId, name);
  await markDefault(db, provider);
  await audit(db, callerOf(admin), { action: 'model.default', detail: provider.name });
  return describeProvider(db, provider);
}

/** Saves an MCP server, in the caller's transaction. Stored headers are never sent to another address. */
export async function putMcpServer(
  store: RunnerStore,
  admin: Member,
  name: string,
  input: McpServerInput,
): Promise<McpServer> {
  const { origin, href: url } = reachableUrl(store.dialer, input.url);
  const row = await findNamed(store.db, 'mcpServers', admin.workspaceId, name);
  const before = row && (await store.sealer.unseal<McpServerInput>('mcpServers', row)).reveal();
  const headers = input.headers ?? (before?.url === url ? before.headers : undefined) ?? {};
  // Some servers take a key in their address, so only its origin is kept in clear.
  const columns = { name, url: origin, headerNames: JSON.stringify(Object.keys(headers)) };
  return describeMcpServer(await putEndpoint(store, 'mcpServers', admin, columns, new Secret({ url, headers })));
}

async function markDefault(db: Database, { id, workspaceId }: ProviderRow): Promise<void> {
  await updateRows(db, 'modelProviders', { workspaceId }, { isDefault: 0 });
  await updateRows(db, 'modelProviders', { id }, { isDefault: 1 });
}

async function describeProvider(db: Database, { id, workspaceId }: ProviderRow): Promise<ModelProvider> {
  return (await listProviders(db, workspaceId)).find((provider) => provider.id === id) as ModelProvider;
}
