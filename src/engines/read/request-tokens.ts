import { isJwt, isUnguessable, isUuid } from '../../core/redact/value-shape.ts';
import { jsonOf } from '../writes/fields.ts';

const HEADER = /auth|token|[cx]srf|nonce|key|secret|session|signature|credential|jwt|\bsid\b/;
/** Narrower, since `author`, `project_key` and `page_token` choose data. */
const PARAMETER = /^_?(?:auth(?:_?(?:key|token))?|token|jwt|sid|[cx]srf\w*|\w*nonce|sess(?:ion)?_?key|api_?key)$/i;
const SCHEME = /^\w+ /;
const SHORTEST = 8;

export function isCredentialHeader(name: string): boolean {
  return HEADER.test(name);
}

/** Whether a token among these says that its time is over. A server may take it for a stranger's, and give less. */
export function hasExpired(headers: Record<string, string>): boolean {
  return Object.values(headers).some((value) => {
    const token = value.replace(SCHEME, '');
    const claims = isJwt(token) && jsonOf(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
    return Number((claims as { exp?: number } | undefined)?.exp) * 1000 <= Date.now();
  });
}

/** The credentials with which a page's script asked for data. */
export function tokensIn(url: URL, headers: Record<string, string>): string[] {
  const whole = Object.entries(headers)
    .filter(([name, value]) => isCredentialHeader(name) || isJwt(value))
    .map(([, value]) => value.replace(SCHEME, ''));
  // As in `Token token="…", email="…"`.
  const parts = whole.flatMap((value) => value.match(/(?<=\w=")[^"]+|(?<=\w=)[^\s",;=]+/g) ?? []);
  const inQuery = [...url.searchParams].flatMap(([name, value]) => (PARAMETER.test(name) ? value : []));
  const random = [...parts, ...inQuery].filter((value) => isUnguessable(value) && !isUuid(value));
  return [...whole, ...random].filter(({ length }) => length >= SHORTEST);
}
