import { unescape as decodePercent } from 'node:querystring';

const SIGN_OUT =
  /^(?:(?:do|user|account|special:user)[_-]?)?(?:(?:log|sign)[_-]?(?:out|off)|end[_-]?session|abmelden|d[ée]connexion|cerrar[_-]?sesion|uitloggen)(?:\.\w+)?$/i;

/** Parameters that route a request, as in `?action=logout`. A search for "logout" is not one of them. */
const ROUTING = /^_?(?:action|act|a|do|cmd|op|mode|task|route|r|page|title|module|view)$/i;

const NONCE =
  /csrf|xsrf|nonce$|^(?:_token|authenticity_token|sectok|sesskey|form_key|requesttoken|atl_token)$|verificationtoken/i;

/** Whether a GET of this URL is known to change something: it signs out, or carries a CSRF nonce. */
export function isActionLink(url: URL): boolean {
  if (signsOut(decodePercent(url.pathname))) return true;
  for (const [name, value] of url.searchParams) {
    if (SIGN_OUT.test(name) || (ROUTING.test(name) && signsOut(value)) || (value && NONCE.test(name))) return true;
  }
  return false;
}

function signsOut(route: string): boolean {
  return route.split(/[/;]/).some((segment) => SIGN_OUT.test(segment));
}
