// Pages run this too, so it uses nothing of Node's.

export const SIGN_OUT_VERB =
  '(?:log|sign)[_-]?(?:out|off)|end[_-]?session|abmelden|ausloggen|d(?:e|é|%c3%[8a]9)connexion|cerrar[_-]?sesion|uitloggen';
const ANYWHERE = new RegExp(SIGN_OUT_VERB, 'i');
const SEGMENT = new RegExp(`^(?:(?:do|user|account|special:user)[_-]?)?(?:${SIGN_OUT_VERB})(?:\\.\\w+)?$`, 'i');
/** As in `wp-logout.php` or `user.logout`. More hyphens make the slug of an article, and `icon-logout.svg` is a picture. */
const LAST_SEGMENT = new RegExp(
  `^(?:\\w+-|[\\w.:]*[_.:](?:user)?)(?:${SIGN_OUT_VERB})(?:\\.(?:php|aspx?|jsp|cgi|cfm|pl|do|action|x?html?))?$`,
  'i',
);

/** Parameters that route a request, as in `?action=logout`. A search for "logout" is not one of them. */
const ROUTING =
  /^_?(?:\w*action|act|a|do|go|cmd|command|op|mode|task|route|r|p|page|title|module|view|controller|method|func(?:tion)?)$/i;

/** Whether an address signs out. It may be relative, as a page writes it. */
export function signsOut(address: string): boolean {
  if (!ANYWHERE.test(decode(address))) return false;
  const [, path = '', query = '', fragment = ''] =
    /^(?:(?:\w+:)?\/\/[^/?#]*)?([^?#]*)([^#]*)#?([^?]*)/.exec(address) ?? [];
  // Any other fragment is a place on a page.
  if (isRoute(decode(path)) || (/^[/!]/.test(fragment) && isRoute(fragment.slice(1)))) return true;
  return [...new URLSearchParams(query.replaceAll(';', '&'))].some(
    // Drupal routes by `q`, which elsewhere is a search.
    ([name, value]) =>
      SEGMENT.test(name) || ((ROUTING.test(name) || (name === 'q' && value.includes('/'))) && isRoute(value)),
  );
}

function isRoute(route: string): boolean {
  const last =
    route
      .replace(/;[^/]*/g, '')
      .split('/')
      .findLast(Boolean) ?? '';
  return route.split(/[/;]/).some((segment) => SEGMENT.test(segment)) || LAST_SEGMENT.test(last);
}

/** Only ASCII, one escape at a time, so that a malformed escape hides nothing beside it. */
function decode(text: string): string {
  return text.includes('%') ? text.replace(/%[0-7][\da-f]/gi, decodeURIComponent) : text;
}
