import { AUTHENTICATOR, PROVIDER_NAMES, REMEMBER, SOCIAL } from '../walls/words.ts';
import { controlsFor, type SeenControl, type SeenForm, type Sight } from './sight.ts';
import type { SignInTask } from './task.ts';

/** A menu of thirty providers, or a page of icons, is not tried to its end. */
const MOST_GUESSES = 4;
const CONSENT_ADDRESS = /[?&](?:client_id|SAMLRequest)=|consent|oauth|authorize/i;

/** The "Sign in with …" controls that the login itself points to: by its provider, or by having sign-in origins. */
export function preferredProviders(sight: Sight, task: SignInTask): SeenControl[] {
  const { provider } = task.login;
  const { url } = sight;
  const all = controlsFor(sight, 'provider');
  // A site's broker, on an origin of its own, has such buttons too.
  if (provider)
    return task.maySendPassword(url.origin) ? [] : all.filter(({ words }) => PROVIDER_NAMES[provider].test(words));
  if (!task.inside(url) || task.signInOrigins.includes(url.origin) || task.signInOrigins.length === 0) return [];
  const hostWords = task.signInOrigins.flatMap((origin) => new URL(origin).hostname.split('.').slice(0, -1));
  const named = all.filter(({ words }) => words.split(' ').some((word) => word.length > 3 && hostWords.includes(word)));
  return [...named, ...all.filter(({ words }) => !SOCIAL.test(words))].slice(0, MOST_GUESSES);
}

/** The controls that may lead to a password form, likeliest first. */
export function waysToForm(sight: Sight, task: SignInTask): SeenControl[] {
  const providers = controlsFor(sight, 'provider');
  const isStep = sight.sparse || !task.inside(sight.url);
  return [
    ...(task.login.provider ? preferredProviders(sight, task) : []),
    ...(isStep && !sight.signOutLink && !sight.hasPassword ? controlsFor(sight, 'stay') : []),
    ...(isStep && !sight.signOutLink ? controlsFor(sight, 'own_account') : []),
    ...controlsFor(sight, 'other_account', 'use_password'),
    ...controlsFor(sight, 'sign_in').slice(0, MOST_GUESSES),
    ...providers.filter(({ words }) => !SOCIAL.test(words)).slice(0, MOST_GUESSES),
    ...(isStep ? controlsFor(sight, 'other_way') : []),
    ...consents(sight, task),
    ...controlsFor(sight, 'cookies'),
    ...controlsFor(sight, 'maybe_sign_in').slice(0, MOST_GUESSES),
    ...(task.passkey ? [] : controlsFor(sight, 'use_passkey').slice(0, 1)),
    ...providers.filter(({ words }) => SOCIAL.test(words)).slice(0, MOST_GUESSES),
  ];
}

/** The controls that lead from a form for something else to the password. */
export function waysToPassword(sight: Sight, form: SeenForm | undefined): SeenControl[] {
  if (!form || form.kind === 'password') return [];
  return controlsFor(sight, 'use_password', ...(form.kind === 'code' ? (['other_way'] as const) : []));
}

/** The controls that lead to a field for a seed's code. One that names an authenticator is likelier than a site's own app. */
export function waysToCode(sight: Sight): SeenControl[] {
  const rank = ({ words }: SeenControl): number => Number(AUTHENTICATOR.test(words));
  return [...controlsFor(sight, 'use_code').sort((a, b) => rank(b) - rank(a)), ...controlsFor(sight, 'other_way')];
}

/** "Allow" and "Yes" are pressed on a sign-in's own steps only, never on a page of the site. */
export function consents(sight: Sight, task: SignInTask): SeenControl[] {
  const { url, sparse, signOutLink, hasPassword } = sight;
  const asksConsent = CONSENT_ADDRESS.test(url.pathname + url.search) && url.pathname !== task.url.pathname;
  const asksToStay = sparse && !signOutLink && REMEMBER.test(sight.text);
  return !hasPassword && (asksConsent || asksToStay || (sparse && !task.inside(url)))
    ? controlsFor(sight, 'stay', 'agree')
    : [];
}

/** Remembers what has been tried on which page, so that a sign-in never goes round in circles. */
export class Tried {
  readonly #keys = new Set<string>();

  has(sight: Sight, what: SeenControl | string): boolean {
    return this.#keys.has(keyOf(sight, what));
  }

  /** Marks something as tried, and says whether it is the first time. */
  add(sight: Sight, what: SeenControl | string): boolean {
    return this.#keys.size < this.#keys.add(keyOf(sight, what)).size;
  }

  /** Takes the first control that is still untried. */
  take(sight: Sight, controls: SeenControl[]): SeenControl | undefined {
    return controls.find((control) => this.add(sight, control));
  }
}

function keyOf({ url }: Sight, what: SeenControl | string): string {
  // A modal's button often says the same as the link that opened it.
  return `${url.origin}${url.pathname} ${typeof what === 'string' ? what : `${what.id} ${what.words.replace(/\d/g, '')}`}`;
}
