// The ways in which a sign-in's secret is handed to a site. No other file of this folder reveals one.
import type { Secret } from '../../contract/secret.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import type { SecretGuard } from '../chromium/secret-guard.ts';
import { signInScript, unlessGone } from './frames.ts';
import type { SeenForm } from './sight.ts';
import type { Visit } from './visit.ts';

/** Types a password or a code. The page code refuses unless the form is still the one that was checked. */
export function typeSecret(
  { frame, expected }: SeenForm,
  how: 'fillPassword' | 'fillCode',
  secret: Secret,
): Promise<boolean | undefined> {
  return unlessGone(frame.call(signInScript, how, expected, secret.reveal()));
}

/** Answers one HTTP Basic or Digest challenge of this origin, until the caller takes `onChallenge` away. */
export function answerChallenge(visit: Visit, origin: string, password: Secret): void {
  visit.browser.onChallenge = (challenge) => {
    if (visit.submitted || challenge.url.origin !== origin) return undefined;
    visit.submitted = true;
    return { username: visit.task.login.username ?? '', password: password.reveal() };
  };
}

/** Knows the password in a request, in any encoding that the redactor knows, and where it may go. */
export function passwordGuard(secret: Secret, maySend: (origin: string) => boolean): SecretGuard {
  const finder = new Redactor();
  finder.add(secret, 'password');
  const password = secret.reveal();
  // The redactor passes over a password as short as `admin`. That one counts where it is the whole of a value.
  const forms = [password, JSON.stringify(password).slice(1, -1), Buffer.from(password).toString('base64')];
  const escaped = forms.map((form) => form.replace(/[^\w\s]/g, '\\$&')).join('|');
  const asValue = new RegExp(`(?:^|[=?"':>\\s])(?:${escaped})(?:$|[&"'<;\\s])`);
  return {
    carries: (text) => finder.spans(text).length > 0 || asValue.test(text),
    allowed: (url) => maySend(url.origin),
  };
}
