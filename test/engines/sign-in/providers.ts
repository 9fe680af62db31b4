// Local stand-ins for identity providers. They imitate the steps and wording of the real pages, not their markup.
import { form, type Route, redirect, run } from './site.ts';
import { PASSWORD, USERNAME } from './task.ts';

const withPassword =
  (right: Route): Route =>
  (visit) =>
    run(visit.fields.get('secret') === PASSWORD ? right : 'Wrong password. Try again.', visit);

const tile = (href: string, inner: string) => `<div role="link" onclick="location.href = '${href}'">${inner}</div>`;

/** One form and a consent page, as most self-hosted providers have. */
export const company = (done: Route): Record<string, Route> => ({
  '/authorize': form('<input name="user"><input name="secret" type="password"><button>Sign in</button>', '/consent'),
  '/consent': withPassword(
    form('<p>Shop wants your name.</p><button formaction="/no">Deny</button><button>Allow</button>', '/done'),
  ),
  '/done': done,
});

/** An account chooser, a username page with a hidden password field, and buttons that are in no form. */
export const google = (done: Route, remembered: string): Record<string, Route> => ({
  '/authorize': `<h1>Choose an account</h1>${tile(remembered === USERNAME ? '/pwd' : '/no', `<div>Someone</div><div>${remembered}</div>`)}
    ${tile('/identifier', 'Use another account')}`,
  '/identifier': `<h1>Sign in</h1><input type="email" id="identifierId" aria-label="Email or phone" autocomplete="username webauthn">
    <input type="password" name="hiddenPassword" tabindex="-1" aria-hidden="true" style="display:none">
    <button>Forgot email?</button><button>Create account</button>
    <button onclick="location.href = identifierId.value === '${USERNAME}' ? '/pwd' : '/no'">Next</button>`,
  '/pwd': `<h1>Welcome</h1>${tile('/authorize', USERNAME)}
    ${form('<input type="password" name="secret" aria-label="Enter your password"><label><input type="checkbox"> Show password</label>', '/consent')}
    <button onclick="document.forms[0].submit()">Next</button><button>Try another way</button>`,
  '/consent': withPassword(
    `<h1>Sign in to Shop</h1>${tile('/authorize', USERNAME)}<button>Cancel</button><button onclick="location.href = '/done'">Continue</button>`,
  ),
  '/done': done,
});

/** Both steps in one document, the idle field parked out of sight, and "Stay signed in?" at the end. */
export const microsoft = (done: Route): Record<string, Route> => ({
  '/authorize': `<style>.away { position: fixed; bottom: 0; right: 0; height: 0; width: 0; overflow: hidden; opacity: 0 }</style>
    <div role="heading">Sign in</div>
    ${form(
      `<input type="email" name="loginfmt" id="who" placeholder="Email, phone, or Skype"><input type="password" name="secret" id="what" class="away">
      <a href="/no">Can’t access your account?</a><input type="button" value="Back"><input type="submit" id="go" value="Next">`,
      '/kmsi',
    )}
    <div role="button">Sign-in options</div>
    <script>go.onclick = (event) => {
      if (go.value !== 'Next') return;
      event.preventDefault();
      fetch('/type').then(() => { who.className = 'away'; what.className = ''; go.value = 'Sign in'; });
    }</script>`,
  '/kmsi': withPassword(
    form(
      `<h1>Stay signed in?</h1><label><input type="checkbox"> Don’t show this again</label>
    <input type="button" value="No"><input type="submit" value="Yes">`,
      '/done',
    ),
  ),
  '/done': done,
});

export const backTo = (site: string) => redirect(`${site}/callback`);
