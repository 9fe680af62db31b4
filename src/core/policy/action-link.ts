import { signsOut } from './sign-out.ts';

const NONCE =
  /csrf|xsrf|nonce$|^(?:_token|authenticity_token|sectok|sesskey|form_key|requesttoken|atl_token)$|verificationtoken/i;

/** Whether a GET of this URL is known to change something: it signs out, or carries a CSRF nonce. */
export function isActionLink(url: URL): boolean {
  return signsOut(url.href) || [...url.searchParams].some(([name, value]) => value !== '' && NONCE.test(name));
}
