import type { McpServer, ModelProvider } from '../../contract/api/definitions.ts';
import { Name } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { parseInput } from '../../contract/parse.ts';
import type { Secret } from '../../contract/secret.ts';
import { newId } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { type Database, deleteRows, putRow } from '../../core/store/database.ts';
import { findNamed, listNamed, nameKey, nameTaken } from '../../core/store/names.ts';
import type { Tables } from '../../core/store/tables.ts';
import type { Removal } from '../dependents.ts';
import { apiOf, withModel } from './providers/address.ts';
import type { EndpointRow, McpServerRow, ProviderRow, RunnerStore } from './tables.ts';

/** Model providers and remote MCP servers are both an address with sealed credentials, which an admin connects. */
const KINDS = {
  modelProviders: { noun: 'model provider', command: 'model' },
  mcpServers: { noun: 'MCP server', command: 'mcp-server' },
} as const;

type EndpointTable = keyof typeof KINDS;

/** A slash would run into the model's name in `provider/model`. */
const EndpointName = Name.regex(/^[^/]*$/, 'must not hold a slash');

export async function findEndpoint<Table extends EndpointTable>(
  db: Database,
  table: Table,
  workspaceId: string,
  nameOrId: string,
): Promise<Tables[Table]> {
  const found = await findNamed(db, table, workspaceId, nameOrId);
  if (found) return found;
  const { noun, command } = KINDS[table];
  throw new KeyporterError('not_found', `There is no ${noun} "${nameOrId}". See \`keyporter ${command} ls\`.`);
}

export async function endpointRemoval(
  db: Database,
  table: EndpointTable,
  admin: Member,
  name: string,
): Promise<Removal<void>> {
  const found = await findEndpoint(db, table, admin.workspaceId, name);
  const { noun, command } = KINDS[table];
  return {
    subjects: [[table, found]],
    because: `the ${noun} ${found.name} was deleted`,
    async run() {
      await deleteRows(db, table, { id: found.id });
      await audit(db, callerOf(admin), { action: `${command}.remove`, detail: found.name });
    },
  };
}

/** Adding never replaces. */
export async function ensureNew(db: Database, table: EndpointTable, admin: Member, name: string): Promise<void> {
  if (await findNamed(db, table, admin.workspaceId, name)) throw nameTaken(KINDS[table].noun, name);
}

export async function listProviders(db: Database, workspaceId: string): Promise<ModelProvider[]> {
  const rows = await listNamed(db, 'modelProviders', workspaceId);
  const defaultId = defaultAmong(rows)?.id;
  return rows.map(({ id, name, url, kind, model, hasKey, timeout, context }) => {
    const facts = { api: apiOf({ kind, url }), hasKey: hasKey === 1, isDefault: id === defaultId };
    return { id, name, url, kind, model, timeout, context, ...facts };
  });
}

export function defaultAmong(providers: ProviderRow[]): ProviderRow | undefined {
  return providers.length === 1 ? providers[0] : providers.find(({ isDefault }) => isDefault);
}

export function describeMcpServer({ id, name, url, headerNames }: McpServerRow): McpServer {
  return { id, name, origin: url, headerNames: JSON.parse(headerNames) };
}

/**
 * The provider and model that `provider` or `provider/model` names. A name that fits nothing never falls back to
 * another provider: pages meant for a local model must not go to a hosted one.
 */
export function chooseModel(providers: ProviderRow[], model: string | null): ProviderRow | KeyporterError {
  const [name = '', ...rest] = model?.split('/') ?? [];
  const provider = model === null ? defaultAmong(providers) : named(providers, name);
  const other = rest.join('/').trim();
  if (provider) return other && other !== provider.model ? withModel(provider, other) : provider;
  const cause =
    model === null ? 'No model is named, and there is no default provider' : `There is no model provider "${name}"`;
  const advice =
    providers.length === 0
      ? 'An admin can add a provider with `keyporter model add`.'
      : `Give \`model\` as PROVIDER or PROVIDER/MODEL, with one of: ${providers.map((row) => row.name).join(', ')}.`;
  return new KeyporterError('model_missing', `${cause}. ${advice}`);
}

export async function findModel(db: Database, workspaceId: string, model: string | null): Promise<ProviderRow> {
  const chosen = chooseModel(await listNamed(db, 'modelProviders', workspaceId), model);
  if (chosen instanceof KeyporterError) throw chosen;
  return chosen;
}

function named<Row extends EndpointRow>(rows: Row[], nameOrId: string): Row | undefined {
  return rows.find(({ id }) => id === nameOrId) ?? rows.find((row) => row.nameKey === nameKey(nameOrId));
}

/** The credentials are always replaced with the address, so that a stored one cannot be sent somewhere new. */
export async function putEndpoint<Table extends EndpointTable>(
  { db, sealer }: RunnerStore,
  table: Table,
  admin: Member,
  columns: Omit<Tables[Table], keyof EndpointRow> & Pick<EndpointRow, 'name' | 'url'>,
  credentials: Secret<unknown>,
): Promise<Tables[Table]> {
  const { workspaceId } = admin;
  const { command } = KINDS[table];
  const given = parseInput(EndpointName, columns.name, 'name');
  const { id = newId(command), name = given } = (await findNamed(db, table, workspaceId, given)) ?? {};
  const sealed = await sealer.seal(table as EndpointTable, { id, workspaceId }, credentials);
  const row = { ...columns, id, workspaceId, name, nameKey: nameKey(name), sealed } as Tables[Table];
  await putRow(db, table as EndpointTable, row);
  await audit(db, callerOf(admin), { action: `${command}.set`, detail: `${name} at ${new URL(row.url).origin}` });
  return row;
}
