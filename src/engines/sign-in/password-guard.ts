import type { Secret } from '../../contract/secret.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import type { SecretGuard } from '../chromium/secret-guard.ts';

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
