/** Every error code, with its HTTP status. Codes are public and stable; docs/reference.md lists them. */
export const ERROR_STATUS = {
  // The call itself
  invalid_request: 400,
  invalid_sql: 400,
  unauthenticated: 401,
  forbidden: 403,
  bad_host: 403,
  bad_origin: 403,
  not_found: 404,
  name_taken: 409,
  conflict: 409,
  call_cancelled: 409,
  already_sent: 409,
  request_too_large: 413,
  too_many_requests: 429,
  internal: 500,
  storage_unavailable: 503,
  gateway_unreachable: 503,
  invalid_setting: 500,
  master_key_missing: 500,
  master_key_wrong: 500,
  sealed_data_damaged: 500,
  database_too_new: 500,
  backup_damaged: 400,
  shutting_down: 503,
  node_unreachable: 502,

  // Addresses and boundaries
  invalid_url: 400,
  credentials_in_url: 400,
  invalid_domain: 400,
  public_suffix: 400,
  scheme_not_allowed: 400,
  https_required: 400,
  private_address: 403,
  blocked_address: 403,
  outside_boundary: 403,
  redirect_outside_boundary: 403,
  widening_needs_secret: 403,

  // The lease
  site_ambiguous: 409,
  site_revoked: 403,
  site_expired: 409,
  grant_missing: 403,
  grant_disabled: 403,
  grant_expired: 403,
  grant_unconfirmed: 403,
  path_not_granted: 403,
  read_only_grant: 403,
  action_link: 403,
  approval_needed: 403,

  // Reaching and reading a site
  site_unreachable: 502,
  site_tls_error: 502,
  site_timeout: 504,
  site_error: 502,
  proxy_unreachable: 502,
  proxy_refused: 502,
  redirect_loop: 502,
  response_too_large: 502,
  compression_bomb: 502,
  page_not_found: 404,
  page_forbidden: 403,
  page_too_complex: 422,
  unsupported_content: 415,
  unreadable_content: 422,
  invalid_cursor: 400,
  rate_limited: 429,
  challenged: 409,
  needs_browser: 409,

  // Files
  file_gone: 410,
  file_holds_secret: 422,

  // Signing in
  login_required: 409,
  wrong_password: 409,
  field_needed: 409,
  code_needed: 409,
  captcha: 409,
  passkey: 409,
  unapproved_origin: 409,
  no_form_found: 409,
  sign_in_unverified: 409,
  sign_in_paused: 409,
  invalid_totp_secret: 400,
  invalid_import: 400,
  session_rejected: 422,

  // The browser
  browser_missing: 503,
  browser_crashed: 503,
  browser_busy: 503,
  browser_timeout: 504,
  browser_not_open: 409,
  stale_ref: 409,
  action_failed: 409,
  session_renewed: 409,
  procedure_stopped: 409,

  // People and their requests
  wrong_credentials: 401,
  link_expired: 410,
  last_admin: 409,
  request_closed: 410,
  request_declined: 403,
  person_in_control: 409,

  // Runs and mail
  invalid_definition: 400,
  invalid_schedule: 400,
  site_not_listed: 403,
  target_not_covered: 400,
  model_missing: 409,
  model_error: 502,
  mcp_server_error: 502,
  limit_reached: 409,
  goal_not_reached: 409,
  run_cancelled: 409,
  run_interrupted: 503,
  inbox_unavailable: 503,
  no_mail: 404,
  not_delivered: 502,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** What is wrong with one field of a call's input. */
export interface Fault {
  /** As in `['origins', 0]`. It is empty for the input as a whole. */
  path: (string | number)[];
  /** Goes on from the field's name, as in "must not be empty". */
  says: string;
}

/** An RFC 9457 problem, as the HTTP API sends it. */
export interface Problem {
  type: string;
  title: string;
  status: number;
  code: ErrorCode;
  detail: string;
  /** The private `host:port` that was refused, if the installation's owner can open it. */
  closedHost?: string;
  faults?: Fault[];
}

type Particulars = { [Key in 'closedHost' | 'faults']?: Problem[Key] | undefined };

/**
 * A failure that a user can act on. The message names the cause and the next step, and never quotes a secret.
 *
 * @example throw new KeyporterError('grant_missing', 'This agent has no grant for Shop. Run `keyporter grant add`.')
 */
export class KeyporterError extends Error {
  override readonly name = 'KeyporterError';
  readonly code: ErrorCode;
  declare readonly closedHost?: string;
  declare readonly faults?: Fault[];

  constructor(code: ErrorCode, detail: string, options?: ErrorOptions & Particulars) {
    super(detail, options);
    this.code = code;
    if (options?.closedHost) this.closedHost = options.closedHost;
    if (options?.faults) this.faults = options.faults;
  }

  toProblem(): Problem {
    const { code, closedHost, faults } = this;
    const title = code.replaceAll('_', ' ');
    const problem = { type: `urn:keyporter:error:${code}`, title, status: ERROR_STATUS[code], code };
    return { ...problem, detail: this.message, ...(closedHost && { closedHost }), ...(faults && { faults }) };
  }
}

/** Whether a request was let out and got no answer from its site. */
export function isNetworkFailure({ code }: KeyporterError): boolean {
  return ['site_unreachable', 'site_tls_error', 'proxy_unreachable', 'proxy_refused'].includes(code);
}

/** Whether a call was allowed, and its site then did not give the page. */
export function isSiteFailure(code: ErrorCode): boolean {
  return [502, 504].includes(ERROR_STATUS[code]) || code === 'page_not_found' || code === 'page_forbidden';
}

/** A lease is never refused for these, which concern where the page went or what it showed. */
export const PAGE_REFUSALS: ErrorCode[] = [
  'redirect_outside_boundary',
  'private_address',
  'blocked_address',
  'read_only_grant',
  'action_link',
  'login_required',
];

/** Whether only a call that got its lease can end so. */
export function followsLease(code: ErrorCode): boolean {
  return isSiteFailure(code) || PAGE_REFUSALS.includes(code);
}

/** For `catch`, where a refusal is an outcome like any other. A fault is thrown on. */
export function asRefusal(failure: unknown): KeyporterError {
  if (failure instanceof KeyporterError) return failure;
  throw failure;
}
