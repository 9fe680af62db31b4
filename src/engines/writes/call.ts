import type { WireRequest } from '../../contract/traffic.ts';
import { type Body, bodyOf, type Field, formFields, jsonFields, jsonOf } from './fields.ts';
import { firstWordOf, UNNAMED, unframe } from './frames.ts';
import { type GraphqlOperation, graphqlIn } from './graphql.ts';
import { CHANGES, DESTROYS, isId, segmentsOf, verbOf, wordsOf } from './words.ts';

/** A request, read for what it asks of its server. */
export interface Call {
  request: WireRequest;
  /** The one that the server will go by, which an override may have changed. */
  method: string;
  isOverridden: boolean;
  segments: string[];
  /** What it names beside its path: an RPC method, an action parameter, a GraphQL operation, an event. */
  operations: string[];
  graphql: GraphqlOperation[] | undefined;
  /** Of the query and the body, with those of any JSON that a value holds. */
  fields: Field[];
  body: Body;
}

export const SAFE_METHOD = /^(?:GET|HEAD|OPTIONS|QUERY|SEARCH|PROPFIND|REPORT)$/;

/** Names whose value is a deed. */
export const ACTION =
  /^[_$]*(?:\w*action\d?|act|do|op|operation(?:_?name)?|cmd|command|task|intent|verb|fn|\w*func(?:tion)?|rpc|procedure|method(?:_?name)?|eventtarget)$/i;
/** Names whose value is a deed in some applications, and a filter or a place in others. */
const LOOSE_ACTION = /^_?(?:type|mode|event|kind|msg|message_?type|request|call|route|r|a|t)$/i;
const ACTION_HEADERS = ['soapaction', 'x-amz-target', 'next-action', 'x-action'];
const OVERRIDE_HEADERS = ['x-http-method-override', 'x-http-method', 'x-method-override'];
const OVERRIDE = /^(?:[_$]+(?:http_?)?method|x[-_]http[-_]method(?:[-_]override)?|http_?method)$/i;
const IN_FILTER = /(?:^|[.[])(?:filters?|where|sort|conditions?|criteria)\b/i;
const AROUND_VERB = /^(?:btn|button|do|submit|id|ids|all|selected|item|x|y|\d+)$/;
const LONGEST_OPERATION = 100;

export function callOf(request: WireRequest): Call {
  const { url, headers, type } = request;
  const sent = bodyOf(request);
  const isFramed = type === 'message' || url.searchParams.has('EIO') || url.pathname.endsWith('/xhr_send');
  const { events, body } = isFramed ? unframe(url, sent) : { events: textOperation(sent), body: sent };
  const fields = [...(type === 'message' ? [] : formFields(url.search)), ...body.fields].flatMap(withInnerFields);
  const graphql = type === 'message' ? graphqlInMessage(url, body) : graphqlIn(url, body);
  const override = overrideOf(headers, fields);
  const named = graphql?.map(({ name, roots }) => name || roots.join('+')) ?? [
    ...events,
    ...ACTION_HEADERS.flatMap((name) => headers[name]?.split(/[/#"]/).findLast(Boolean) ?? []),
    ...fields.flatMap((field) => operationIn(field, type)),
  ];
  return {
    request,
    method: override ?? request.method,
    isOverridden: override !== undefined,
    segments: segmentsOf(url.pathname),
    operations: [...new Set(named.filter(Boolean).map(withoutIds))],
    graphql,
    fields,
    body,
  };
}

/** The same for calls that differ only in their values. */
export function kindOf({ method, request, segments, operations }: Call, withHost: boolean): string {
  const path = segments.map((segment) => (isId(segment.replace(/\.[a-z]+$/, '')) ? '{id}' : segment)).join('/');
  // All of them count, so that allowing one kind allows no batch that has more in it.
  return `${method} ${withHost ? request.url.host : ''}/${path} ${operations.join(',')}`.trim();
}

/** What the names in a call say that it does. Without an operation, the end of its path is its name. */
export function verbIn({
  operations,
  segments,
  request,
}: Pick<Call, 'operations' | 'segments' | 'request'>): 'read' | 'write' | undefined {
  const path = request.type === 'message' ? [] : segments.filter((segment) => !isId(segment));
  const [last, verbs] = [verbOf(path.at(-1) ?? ''), operations.map(verbOf)];
  const isMarking = path.at(-1) === 'read' && segments.length > 1;
  if (last === 'write' || isMarking || verbs.includes('write')) return 'write';
  if (path.some((segment) => DESTROYS.has(segment) || segment === 'mark')) return 'write';
  return verbs.length > 0 ? (verbs.every((verb) => verb === 'read') ? 'read' : undefined) : last;
}

/** The last part of a name such as `user[email]` or `params.user.email`. */
export function leafOf(name: string): string {
  return name.split(/[.[\]]/).findLast((part) => /\D/.test(part)) ?? name;
}

function withInnerFields(field: Field): Field[] {
  const inner = jsonOf(field.value);
  return inner === undefined ? [field] : [field, ...jsonFields(inner, field.name)];
}

function overrideOf(headers: WireRequest['headers'], fields: Field[]): string | undefined {
  const asked = [
    ...OVERRIDE_HEADERS.map((name) => headers[name] ?? ''),
    ...fields.filter(({ name }) => OVERRIDE.test(leafOf(name))).map(({ value }) => value),
  ];
  return asked
    .map((method) => method.trim().toUpperCase())
    .find((method) => /^(?:POST|PUT|PATCH|DELETE|MERGE|MOVE|COPY)$/.test(method));
}

function operationIn({ name, value }: Field, type: WireRequest['type']): string[] {
  const isMessage = type === 'message';
  if (/^(?:-1|0|false|null|)$/.test(value) || IN_FILTER.test(name) || OVERRIDE.test(leafOf(name))) return [];
  const leaf = leafOf(name);
  if (ACTION.test(leaf)) return [value];
  if (LOOSE_ACTION.test(leaf) && /^[\w./:-]+$/.test(value) && (isMessage || verbOf(value))) return [value];
  // A form tells its buttons apart by name: `delete=7`, `_save=Save`.
  const [word = '', ...others] = wordsOf(leaf).filter((each) => !AROUND_VERB.test(each));
  return others.length === 0 && (DESTROYS.has(word) || (CHANGES.has(word) && type === 'document')) ? [word] : [];
}

function withoutIds(operation: string): string {
  if (operation.length > LONGEST_OPERATION) return UNNAMED;
  // The hash of a persisted query or a server action is all the name that it has.
  if (/^[\da-f]{32,}$/.test(operation)) return operation;
  return operation.replace(/(?<=^|[/$:])\d+(?=$|[/$:])/g, '{id}');
}

/** XML-RPC's method, the first element of a SOAP body, or the first word of any other text. */
function textOperation({ format, text = '' }: Body): string[] {
  if (format !== 'text') return [];
  const head = text.slice(0, 4096);
  const named = /<methodName>\s*([\w.]+)|:Body\b[^<]*<(?:\w+:)?(\w+)/.exec(head);
  return [named?.[1] ?? named?.[2] ?? firstWordOf(head.replace(/^\s*(?:<\?[^>]*>\s*)?/, ''))];
}

/** The protocols for GraphQL over WebSockets wrap the usual object. */
function graphqlInMessage(url: URL, body: Body): GraphqlOperation[] | undefined {
  const wrapper = Array.isArray(body.json) ? body.json.at(-1) : body.json;
  if (typeof wrapper !== 'object' || wrapper === null) return undefined;
  const json = 'payload' in wrapper ? wrapper.payload : 'query' in wrapper ? wrapper : undefined;
  return json ? graphqlIn(new URL(url.pathname, url), { ...body, json }) : undefined;
}
