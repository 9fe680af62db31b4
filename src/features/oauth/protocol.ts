export const AUTH_METHODS = ['none', 'client_secret_basic', 'client_secret_post'] as const;

type OAuthErrorCode =
  | 'invalid_request'
  | 'invalid_client'
  | 'invalid_grant'
  | 'invalid_target'
  | 'unsupported_grant_type'
  | 'invalid_redirect_uri'
  | 'invalid_client_metadata';

/** A refusal in the form that OAuth clients read. */
export class OAuthError extends Error {
  readonly code: OAuthErrorCode;

  constructor(code: OAuthErrorCode, description: string) {
    super(description);
    this.code = code;
  }
}

/** Turns an endpoint's result, or its `OAuthError`, into a reply that nothing may cache. */
export async function oauthReply(status: number, endpoint: () => Promise<object>): Promise<Response> {
  const headers = { 'cache-control': 'no-store' };
  try {
    return Response.json(await endpoint(), { status, headers });
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    const body = { error: error.code, error_description: error.message };
    if (error.code !== 'invalid_client') return Response.json(body, { status: 400, headers });
    return Response.json(body, { status: 401, headers: { ...headers, 'www-authenticate': 'Basic realm="Keyporter"' } });
  }
}

/** Whether a parameter is sent twice, which OAuth forbids: two readers might each take a different one. */
export function repeatsParameter(parameters: URLSearchParams): boolean {
  const names = [...parameters.keys()].filter((name) => name !== 'resource');
  return new Set(names).size < names.length;
}

/** Whether every `resource` names this gateway. Older clients send none. */
export function isForThisGateway(parameters: URLSearchParams, publicUrl: URL): boolean {
  const names = [`${publicUrl.origin}/mcp`, publicUrl.origin];
  return parameters.getAll('resource').every((text) => names.includes(URL.parse(text)?.href.replace(/\/$/, '') ?? ''));
}

export function resourceMetadata({ origin }: URL): Record<string, unknown> {
  return {
    resource: `${origin}/mcp`,
    resource_name: 'Keyporter',
    authorization_servers: [origin],
    bearer_methods_supported: ['header'],
  };
}

export function serverMetadata({ origin }: URL): Record<string, unknown> {
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/oauth/token`,
    registration_endpoint: `${origin}/oauth/register`,
    revocation_endpoint: `${origin}/oauth/revoke`,
    response_types_supported: ['code'],
    response_modes_supported: ['query'],
    grant_types_supported: ['authorization_code', 'refresh_token'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  };
}
