import { OpenAPIRegistry, OpenApiGeneratorV31, type RouteConfig } from '@asteasolutions/zod-to-openapi';
import { z } from 'zod';
import type { Route } from '../contract/api/route.ts';
import { routes } from '../contract/api/routes.ts';
import { toolRoutes } from '../contract/api/tools.ts';
import { ERROR_STATUS } from '../contract/errors.ts';
import { VERSION } from '../contract/version.ts';
import { runInput } from '../tools/arguments.ts';
import { TOOLS } from '../tools/list.ts';

const Problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.number(),
    code: z.enum(Object.keys(ERROR_STATUS)),
    detail: z.string().describe('The cause, and what to do next'),
    faults: z
      .array(z.object({ path: z.array(z.union([z.string(), z.number()])), says: z.string() }))
      .optional()
      .describe('For input that does not fit its schema: each field at fault, and its rule in words for a person'),
  })
  .meta({ id: 'Problem' });

const BYTES = { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } } as const;

/** Describes every route of the contract, and each tool with its own arguments. */
export function openApiDocument(): Record<string, unknown> {
  const registry = new OpenAPIRegistry();
  registry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  for (const [key, route] of Object.entries<Route>(routes)) registry.registerPath(describe(key, route));
  for (const { name, description, input } of TOOLS) {
    const route = { ...toolRoutes['POST /api/v1/tools/{tool}'], summary: description, body: input.extend(runInput) };
    registry.registerPath(describe(`POST /api/v1/tools/${name}`, route));
  }
  const info = { title: 'Keyporter', version: VERSION };
  return { ...new OpenApiGeneratorV31(registry.definitions).generateDocument({ openapi: '3.1.0', info }) };
}

function describe(key: string, { summary, who, query, body, reply, status }: Route): RouteConfig {
  const [method = '', path = ''] = key.split(' ');
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
  const json = (schema: z.ZodType): { 'application/json': { schema: z.ZodType } } => ({
    'application/json': { schema },
  });
  const success: RouteConfig['responses'] = reply
    ? { [status ?? 200]: { description: 'Done', content: reply === 'raw' ? BYTES : json(reply) } }
    : { 204: { description: 'Done' } };
  return {
    method: method.toLowerCase() as RouteConfig['method'],
    path,
    summary,
    'x-keyporter-who': who,
    security: who === 'anyone' ? [] : [{ token: [] }],
    request: {
      params: z.object(Object.fromEntries(names)),
      query,
      body: body && { content: body === 'bytes' ? BYTES : json(body) },
    },
    responses: {
      ...success,
      default: { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } },
    },
  };
}
