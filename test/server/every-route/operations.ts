export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  enum?: unknown[];
  const?: unknown;
  oneOf?: Schema[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  minItems?: number;
  minimum?: number;
}

interface Described {
  'x-keyporter-who': 'anyone' | 'agent' | 'member' | 'admin' | 'owner';
  parameters?: { in: string; name: string; required?: boolean; schema: Schema }[];
  requestBody?: { content: Record<string, { schema: Schema }> };
}

interface OpenApi {
  paths: Record<string, Record<string, Described>>;
  components: { schemas: Record<string, Schema> };
}

/** Every operation of a gateway's OpenAPI document, with a way to make input that fits its schemas. */
export async function readOperations(gatewayUrl: string) {
  const { paths, components } = (await (await fetch(`${gatewayUrl}/openapi.json`)).json()) as OpenApi;

  /** The least that fits: what is required, and at the top whatever is in `also`. */
  function sample(schema: Schema, values: Record<string, unknown>, also: string[] = []): unknown {
    const inner = schema.$ref
      ? components.schemas[schema.$ref.split('/').at(-1) ?? '']
      : (schema.oneOf ?? schema.anyOf)?.[0];
    if (inner) return sample(inner, values, also);
    if (schema.enum || 'const' in schema) return schema.const ?? schema.enum?.[0];
    const [type] = [schema.type].flat();
    if (type === 'array') return Array.from({ length: schema.minItems ?? 0 }, () => sample(schema.items ?? {}, values));
    if (type === 'string') return schema.format === 'date-time' ? '2099-01-01T00:00:00Z' : 'some sample text';
    if (type === 'integer' || type === 'number') return schema.minimum ?? 1;
    if (type === 'boolean') return false;
    const wanted = Object.entries(schema.properties ?? {}).filter(
      ([name]) => schema.required?.includes(name) || also.includes(name),
    );
    return Object.fromEntries(
      wanted.map(([name, field]) => [
        name,
        field.$ref ? sample(field, values) : (values[name] ?? sample(field, values)),
      ]),
    );
  }

  function operationOf(path: string, method: string, described: Described) {
    const inQuery = (described.parameters ?? []).filter((parameter) => parameter.in === 'query');
    const query: Schema = {
      properties: Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema])),
      required: inQuery.filter(({ required }) => required).map(({ name }) => name),
    };
    const json = described.requestBody?.content['application/json']?.schema;
    return {
      key: `${method} ${path}`,
      method,
      path,
      who: described['x-keyporter-who'],
      /** Each path parameter, with the segment before it. */
      parameters: [...path.matchAll(/([^/]+)\/\{(\w+)\}/g)].map(([, prefix = '', name = '']) => ({ prefix, name })),
      input: (values: Record<string, unknown>, also: string[]) => ({
        query: new URLSearchParams(sample(query, values, also) as Record<string, string>),
        body: described.requestBody && JSON.stringify(json ? sample(json, values, also) : []),
      }),
    };
  }

  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, described]) => operationOf(path, method.toUpperCase(), described)),
  );
}

export type Operation = Awaited<ReturnType<typeof readOperations>>[number];
