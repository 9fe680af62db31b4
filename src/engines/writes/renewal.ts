import { type Call, leafOf } from './call.ts';
import { wordsOf } from './words.ts';

const RENEWS = /^(?:refresh|renew|extend|reauth)$/;
const SESSION = /^(?:tokens?|sessions?|auth|oauth2?|oidc|jwt|login|csrf)$/;
const FILLER = /^(?:api|v\d+|rest|access|id|user|users|my|account|accounts|connect|identity|silent|json|php|mutation)$/;
const OTHER_TOKEN = /api.?(?:key|token)|personal|settings|integration|webhook/i;
const GRANT = /^(?:refresh_token|authorization_code|REFRESH_TOKEN(?:_AUTH)?)$/;
const SENT_ALONG =
  /token|refresh|csrf|client|scope|audience|device|session|fingerprint|^(?:rt|jwt|id|jsonrpc|method|action)$/i;

/**
 * Whether a page is renewing its own sign-in. Refused, it would take the session for ended and throw it away.
 *
 * @param label The words on what was last pressed. A button that refreshes a token makes a key.
 */
export function renewsSession(
  { method, request, segments, operations, graphql, fields, body }: Call,
  label: string,
): boolean {
  if (!/^(?:GET|POST|PUT|SEND)$/.test(method)) return false;
  const valueAt = (name: RegExp): string => fields.find((field) => name.test(field.name))?.value ?? '';
  if (GRANT.test(valueAt(/^(?:grant_?type|AuthFlow)$/i))) return true;
  if (/\b(?:token|key|secret)\b/i.test(label)) return false;
  if (graphql) return graphql.every(({ name, roots }) => (roots.length > 0 ? roots : [name]).every(namesRenewal));
  // A provider hands a renewed sign-in back through a form that posts itself.
  if (request.type === 'document')
    return method === 'POST' && Boolean(valueAt(/^(?:SAMLResponse|SAMLRequest|id_token)$/));
  const isBareToken = request.type !== 'message' && body.format === 'text' && /^[\w.~+/=-]{16,}$/.test(body.text ?? '');
  if (operations.length > 0 && !isBareToken) return operations.every(namesRenewal);
  const path = segments.join(' ');
  if (request.type === 'message' || OTHER_TOKEN.test(segments.join('/').replace(/^api\//, ''))) return false;
  if (!isBareToken && !fields.every(({ name }) => SENT_ALONG.test(leafOf(name)))) return false;
  const words = wordsOf(path).filter((word) => !FILLER.test(word));
  const isAboutSession = words.length > 0 && words.every((word) => RENEWS.test(word) || SESSION.test(word));
  if (valueAt(/^refresh(?:_?token)?$/i)) return !/revoke|invalidate|blacklist|delete/i.test(path);
  if (/\b(?:auth|session)\b.*\brotate$/.test(words.join(' '))) return true;
  const isTokenEndpoint = words.at(-1) === 'token' && !/\b(?:user|account|access)/.test(path);
  return (
    namesRenewal(segments.slice(-2).join(' ')) ||
    (isAboutSession && (isTokenEndpoint || words.some((word) => RENEWS.test(word))))
  );
}

function namesRenewal(name: string): boolean {
  const words = wordsOf(name).filter((word) => !FILLER.test(word));
  const isAll = words.every((word) => RENEWS.test(word) || SESSION.test(word));
  return isAll && !/api_?token/i.test(name) && words.some((w) => RENEWS.test(w)) && words.some((w) => SESSION.test(w));
}
