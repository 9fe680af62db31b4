import { type Body, formFields, jsonOf } from './fields.ts';
import { verbOf, wordsOf } from './words.ts';

export interface GraphqlOperation {
  /** A persisted operation is sent without its text, so that its type is `unknown` unless its name tells. */
  type: 'query' | 'mutation' | 'subscription' | 'unknown';
  name: string;
  /** The fields that it selects at the top, without their aliases. */
  roots: string[];
}

/** Strings and comments are single tokens, so that a brace or the word "mutation" in one means nothing. */
const TOKEN = /#[^\n\r]*|"""(?:\\"""|[\s\S])*?(?:"""|$)|"(?:\\.|[^"\\\n\r])*"?|\.\.\.|[@$]?\w+|[^\s,\ufeff]/g;
const TYPES = ['query', 'mutation', 'subscription'] as const;
const LONGEST_DOCUMENT = 500_000;
const HASH_KEYS = ['documentId', 'doc_id', 'queryId', 'query_hash', 'sha256Hash'];
const KEYS = new Set(['query', 'variables', 'operationName', 'extensions', 'id', ...HASH_KEYS]);

/** The operations that a document defines. Nothing if it is not one. */
export function parseGraphql(text: string): GraphqlOperation[] | undefined {
  if (text.length > LONGEST_DOCUMENT) return undefined;
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const operations: GraphqlOperation[] = [];
  let open: Pick<GraphqlOperation, 'roots'> | undefined;
  let [braces, brackets] = [0, 0];
  for (const [i, token] of tokens.entries()) {
    const next = tokens[i + 1] ?? '';
    if (!open) {
      const type = token === '{' ? 'query' : TYPES.find((each) => each === token);
      if (!type && token !== 'fragment') return undefined;
      const roots: string[] = [];
      open = { roots };
      if (type) operations.push({ type, name: token !== '{' && /^\w/.test(next) ? next : '', roots });
    }
    if (token === '(') brackets++;
    else if (token === ')' && --brackets < 0) return undefined;
    else if (brackets > 0) continue;
    else if (token === '{') braces++;
    else if (token === '}' && --braces <= 0) open = undefined;
    else if (braces === 1 && /^\w/.test(token) && next !== ':') open.roots.push(token);
    if (braces < 0) return undefined;
  }
  return open || operations.length === 0 ? undefined : operations;
}

/** The operations that a request would run, alone or as a batch. Nothing if it is not GraphQL. */
export function graphqlIn(url: URL, body: Body): GraphqlOperation[] | undefined {
  const isEndpoint = /graphql|\bgql\b/i.test(url.pathname);
  const named = (fields: Body['fields']): Record<string, string> =>
    Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const inUrl = operationsOf(named(formFields(url.search)), isEndpoint);
  if (body.format === 'none') return inUrl;
  const form = body.format === 'form' ? named(body.fields) : undefined;
  const sent = body.json ?? (form ? (jsonOf(form.operations ?? '') ?? form) : { query: isEndpoint && body.text });
  const batch = [sent].flat().map((each) => operationsOf(each, isEndpoint));
  if (batch.every((each) => each === undefined)) return undefined;
  const unread: GraphqlOperation = { type: 'unknown', name: '', roots: [] };
  // Some servers prefer the address's document to the body's.
  return [...batch.flatMap((each) => each ?? unread), ...(inUrl?.filter(({ type }) => type === 'mutation') ?? [])];
}

function operationsOf(sent: unknown, isEndpoint: boolean): GraphqlOperation[] | undefined {
  if (typeof sent !== 'object' || sent === null) return undefined;
  const entry = sent as Record<string, unknown>;
  // A form that saves a query under a title is not that query.
  if (!isEndpoint && Object.keys(entry).some((key) => !KEYS.has(key))) return undefined;
  const name = typeof entry.operationName === 'string' ? entry.operationName : '';
  if (typeof entry.query === 'string' && entry.query !== '') {
    const defined = parseGraphql(entry.query);
    if (!defined && /^\s*mutation\s*\w*\s*[({]/.test(entry.query)) return [{ type: 'mutation', name, roots: [] }];
    const chosen = defined?.filter((each) => each.name === name);
    return name && chosen?.length ? chosen : defined;
  }
  const hash = hashOf(entry, isEndpoint);
  if (!hash && !(isEndpoint && name)) return undefined;
  const verb = verbOf(name);
  const isQuery = wordsOf(name).at(-1) === 'query' || verb === 'read';
  return [{ type: isQuery ? 'query' : verb === 'write' ? 'mutation' : 'unknown', name: name || hash, roots: [] }];
}

function hashOf(entry: Record<string, unknown>, isEndpoint: boolean): string {
  const extensions = typeof entry.extensions === 'string' ? jsonOf(entry.extensions) : entry.extensions;
  const persisted = (extensions as { persistedQuery?: { sha256Hash?: unknown } } | null)?.persistedQuery?.sha256Hash;
  const others = isEndpoint ? [...HASH_KEYS, 'id'].map((key) => entry[key]) : [];
  const hash = [persisted, ...others].find((each) => typeof each === 'string' || typeof each === 'number');
  return hash === undefined ? '' : String(hash);
}
