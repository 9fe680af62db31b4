import { z } from 'zod';
import { PROVIDER_KINDS } from '../model-providers.ts';
import { DEFAULT_RUN_LIMITS } from '../run-limits.ts';
import { component, Name, Named, type Routes, strictComponent, Time } from './route.ts';

const limit = (most: number): z.ZodInt => z.int(`must be a whole number from 1 to ${most}`).min(1).max(most);

export const RunLimits = z.strictObject({
  steps: limit(1000).default(DEFAULT_RUN_LIMITS.steps).describe('Replies of the model'),
  tokens: limit(100_000_000).default(DEFAULT_RUN_LIMITS.tokens).describe('Input and output, over all steps'),
  seconds: limit(86_400).default(DEFAULT_RUN_LIMITS.seconds),
});
export type RunLimits = z.output<typeof RunLimits>;

/** PostgreSQL cannot store a NUL. */
const Text = z
  .string()
  .trim()
  .regex(/^[^\0]*$/, 'must be plain text');

export const ModelName = Text.min(1).max(300).describe('`provider`, or `provider/model`');

export const DefinitionInput = strictComponent('DefinitionInput', {
  name: Name,
  instructions: Text.min(1, 'must not be empty').max(100_000),
  model: ModelName.nullish().describe('`provider`, or `provider/model`. Without it, the default provider'),
  limits: RunLimits.prefault({}),
  connections: z.array(Name).max(1000).default([]).describe('Sites, by name or id. Listing one grants nothing'),
  mcpServers: z.array(Name).max(20).default([]),
});
export type DefinitionInput = z.output<typeof DefinitionInput>;

export const Definition = component('Definition', {
  agent: Named,
  instructions: z.string(),
  model: z.string().nullable(),
  modelProblem: z.string().nullable().describe('Why the model cannot be used now'),
  limits: RunLimits,
  connections: z
    .array(z.object({ site: Named, grant: z.enum(['read', 'ask', 'act', 'missing', 'off', 'expired', 'unconfirmed']) }))
    .describe('The listed sites that the caller can see, each with the state of its grant'),
  unlisted: z.array(Named).describe('Granted, but not listed, so its runs cannot use them'),
  mcpServers: z.array(Named),
  editable: z.boolean(),
  updatedAt: Time,
});
export type Definition = z.output<typeof Definition>;

export const AppliedDefinition = Definition.extend({
  change: z.enum(['created', 'updated', 'unchanged']),
  removedGrants: z.array(Named).describe('The sites that were taken out, and lost their grant'),
}).meta({ id: 'AppliedDefinition' });
export type AppliedDefinition = z.output<typeof AppliedDefinition>;

const HeaderValue = z
  .string()
  .trim()
  .min(1)
  .max(16_384)
  .regex(/^[ -~]*$/, 'must be one line of ASCII');
const ProviderKind = z
  .enum(PROVIDER_KINDS)
  .describe("With `openai` the address decides: a known vendor's own API, or else OpenAI's chat completions");
const ProviderApi = z.enum(PROVIDER_KINDS).exclude(['openai']).describe('The API that is spoken');
const Timeout = limit(86_400).describe('Seconds for which a request may be silent');
const Context = z.int().min(2048).max(100_000_000).describe("The tokens that the model's context holds");

export const ProviderInput = strictComponent('ProviderInput', {
  kind: ProviderKind,
  url: z.string().optional().describe("The base URL, up to and with `/v1`. By default the vendor's own"),
  apiKey: HeaderValue.nullish().describe('Null for none. If left out, a stored key stays for as long as the URL does'),
  model: ModelName.describe('The model for agents that name only this provider'),
  timeout: Timeout.optional(),
  context: Context.optional(),
});
export type ProviderInput = z.output<typeof ProviderInput>;

export const ModelProvider = component('ModelProvider', {
  ...Named.shape,
  url: z.string(),
  kind: ProviderKind,
  api: ProviderApi,
  model: z.string(),
  hasKey: z.boolean(),
  isDefault: z.boolean().describe('Agents that name no model use it'),
  timeout: Timeout.nullable(),
  context: Context.nullable(),
});
export type ModelProvider = z.output<typeof ModelProvider>;

export const ModelCheck = component('ModelCheck', {
  api: ProviderApi,
  model: z.string(),
  context: z.int().nullable().describe('In tokens, where it is known'),
  ms: z.int(),
});
export type ModelCheck = z.output<typeof ModelCheck>;

export const McpServerInput = strictComponent('McpServerInput', {
  url: z.string().describe('A Streamable HTTP endpoint. It is sealed with the headers'),
  headers: z
    .record(z.string().regex(/^[\w-]{1,100}$/, 'must be the name of a header'), HeaderValue)
    .optional()
    .describe('If left out, stored headers stay for as long as the URL does'),
});
export type McpServerInput = z.output<typeof McpServerInput>;

export const McpServer = component('McpServer', {
  ...Named.shape,
  origin: z.string(),
  headerNames: z.array(z.string()),
});
export type McpServer = z.output<typeof McpServer>;

export const definitionRoutes = {
  'GET /api/v1/definitions': { summary: 'List built-in agents', who: 'member', reply: z.array(Definition) },
  'POST /api/v1/definitions': {
    summary: 'Add a built-in agent',
    who: 'member',
    body: DefinitionInput,
    reply: AppliedDefinition,
    status: 201,
  },
  'POST /api/v1/definition-files': {
    summary: 'Define the agent that a YAML file names, adding it if need be',
    who: 'member',
    body: 'bytes',
    reply: AppliedDefinition,
  },
  'GET /api/v1/agents/{id}/definition': { summary: "Show an agent's definition", who: 'member', reply: Definition },
  'PUT /api/v1/agents/{id}/definition': {
    summary: "Replace an agent's definition, which may rename it",
    who: 'member',
    body: DefinitionInput,
    reply: AppliedDefinition,
  },

  'GET /api/v1/model-providers': { summary: 'List model providers', who: 'member', reply: z.array(ModelProvider) },
  'POST /api/v1/model-providers': {
    summary: 'Add a model provider under a name that is free',
    who: 'admin',
    body: ProviderInput.extend({ name: Name }),
    reply: ModelProvider,
    status: 201,
  },
  'PUT /api/v1/model-providers/{name}': {
    summary: 'Replace a model provider, or add it',
    who: 'admin',
    body: ProviderInput,
    reply: ModelProvider,
  },
  'POST /api/v1/model-providers/{name}/check': {
    summary: 'Have the model call a tool and read its result. An error says which part failed',
    who: 'admin',
    reply: ModelCheck,
  },
  'POST /api/v1/model-providers/{name}/default': {
    summary: 'Make it the provider of the agents that name no model',
    who: 'admin',
    reply: ModelProvider,
  },
  'DELETE /api/v1/model-providers/{name}': { summary: 'Delete a model provider', who: 'admin', destroys: true },

  'GET /api/v1/mcp-servers': { summary: 'List remote MCP servers', who: 'member', reply: z.array(McpServer) },
  'POST /api/v1/mcp-servers': {
    summary: 'Connect a remote MCP server under a name that is free',
    who: 'admin',
    body: McpServerInput.extend({ name: Name }),
    reply: McpServer,
    status: 201,
  },
  'PUT /api/v1/mcp-servers/{name}': {
    summary: 'Replace a remote MCP server, or connect it',
    who: 'admin',
    body: McpServerInput,
    reply: McpServer,
  },
  'POST /api/v1/mcp-servers/{name}/check': {
    summary: "List a remote MCP server's tools",
    who: 'admin',
    reply: z.object({ tools: z.array(z.string()) }),
  },
  'DELETE /api/v1/mcp-servers/{name}': { summary: 'Delete a remote MCP server', who: 'admin', destroys: true },
} satisfies Routes;
