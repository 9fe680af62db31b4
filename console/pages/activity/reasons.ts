import type { ErrorCode } from '../../../src/contract/errors.ts';
import { spelledOut } from '../../ui/words.ts';

const REASONS: Partial<Record<string, string>> = {
  invalid_url: 'The address is not a valid URL',
  credentials_in_url: 'The address holds a username or password',
  scheme_not_allowed: 'The address is not a web address',
  https_required: 'The address does not use HTTPS',
  private_address: 'The address is on a private network',
  blocked_address: 'The address is one that is never opened',
  outside_boundary: 'The address is outside the approved domains',
  redirect_outside_boundary: 'The site redirected outside the approved domains',

  site_ambiguous: 'Several sites fit the address',
  site_revoked: 'Access to the site is revoked',
  site_expired: 'The session has ended',
  grant_missing: 'The agent has no grant for the site',
  grant_disabled: 'The grant is switched off',
  grant_expired: 'The grant has expired',
  grant_unconfirmed: "The grant waits for the site's creator to confirm it",
  path_not_granted: 'The path is outside the grant',
  read_only_grant: 'It would change something, and the grant allows only reading',
  approval_needed: "It needs a person's yes",
  procedure_stopped: 'The procedure was not to send it',
  action_link: 'The link would change something',
  site_not_listed: "The site is not in the agent's definition",

  site_unreachable: 'The site could not be reached',
  site_tls_error: "The site's certificate is not valid",
  proxy_unreachable: 'The proxy could not be reached',
  proxy_refused: 'The proxy refused the connection',
  not_delivered: 'The messaging service did not deliver it',
  site_timeout: 'The site took too long',
  site_error: 'The site is down, or answered with an error',
  redirect_loop: 'The site redirects in a circle',
  response_too_large: 'The page is too large',
  compression_bomb: 'The page is too large when unpacked',
  page_not_found: 'The site has no such page',
  page_forbidden: 'The site forbids the page to this account',
  unsupported_content: 'This kind of file cannot be read',
  unreadable_content: 'The file is damaged or locked',
  rate_limited: 'The site gets too many requests',
  challenged: 'The site answered with a bot check',
  needs_browser: 'The page needs a browser, and the engine is Basic',

  login_required: 'The site wants a sign-in, and there is no login',
  wrong_password: 'The site rejected the stored login',
  field_needed: 'The sign-in form asks for more than the login has',
  code_needed: 'The site wants a one-time code',
  captcha: 'The site shows a CAPTCHA',
  passkey: 'The site wants a passkey',
  unapproved_origin: 'Signing in leads to an origin that is not approved',
  no_form_found: 'No sign-in form was found',
  sign_in_unverified: 'The sign-in could not be verified',
  sign_in_paused: 'Signing in is paused, to protect the account',
  session_rejected: 'The site did not accept the session',

  stale_ref: 'The page changed before the step was taken',
  action_failed: 'A step in the browser failed',
  request_declined: 'A person declined the request',
  request_closed: 'It was not allowed while its page was open',
  person_in_control: 'A person has taken over the browser',
  wrong_credentials: 'The name or the password is wrong',
} satisfies Partial<Record<ErrorCode, string>>;

/** An error code as a sentence. One that speaks for itself, such as `browser_crashed`, is only spelled out. */
export function reasonInWords(code: string): string {
  return REASONS[code] ?? spelledOut(code);
}
