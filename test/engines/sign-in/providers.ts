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

/** Posts itself on, as pages of SAML and WS-Federation do. */
const postOn = (action: string) =>
  `<noscript>Script is disabled. Click Submit to continue.</noscript>${form('<input type="hidden" name="code" value="1">', action)}
  <script>document.forms[0].submit()</script>`;

const withCookie =
  (then: Route): Route =>
  (visit) => {
    visit.response.setHeader('set-cookie', 'PROVIDER_SID=0123456789abcdef; Path=/');
    return run(then, visit);
  };

/** The hosts after Google's password: two that only set cookies, and one that asks for a recovery address. */
export const googlePassages = (at: Record<'youtube' | 'country' | 'gds', string>, done: Route) => ({
  start: withCookie(redirect(`${at.youtube}/accounts/SetSID`)),
  youtube: { '/accounts/SetSID': withCookie(redirect(`${at.country}/accounts/SetSID`)) },
  country: {
    '/accounts/SetSID': withCookie(`<meta http-equiv="refresh" content="0;url=${at.gds}/web/recoveryoptions">`),
  },
  gds: {
    '/web/recoveryoptions': withCookie(`<h1>Make sure you can always sign in</h1><p>Add a recovery email</p>
      ${form('<input type="email" name="email" aria-label="Recovery email"><button>Save</button>', '/no')}
      <button onclick="location.href = '/done'">Not now</button>`),
    '/done': done,
  },
});

/** The hosts after Microsoft's password, each reached by a form that posts itself. */
export const microsoftPassages = (at: Record<'account' | 'privacy', string>, done: Route) => ({
  start: withCookie(postOn(`${at.account}/proofs/Add`)),
  account: {
    '/proofs/Add': withCookie(`<h1>Let's protect your account</h1><p>Add a way to verify it's you.</p>
      ${form('<input type="email" name="EmailAddress" placeholder="someone@example.com"><input type="submit" value="Next">', '/no')}
      <a href="/password/Change">Change your password</a><a href="/skip">Skip for now (7 days until this is required)</a>`),
    '/skip': postOn(`${at.privacy}/notice`),
  },
  privacy: {
    '/notice': withCookie(`<h1>A quick note about your Microsoft account</h1><a href="/no">Learn more</a>
      <button onclick="location.href = '/done'">OK</button>`),
    '/done': done,
  },
});

/** A provider that takes only the username, and sends it on to the company's own page, which posts back. */
export const federated = (at: Record<'provider' | 'company', string>, done: Route) => ({
  provider: {
    '/authorize': `<div role="heading">Sign in</div><input type="email" name="loginfmt" placeholder="Email, phone, or Skype">
      <input type="submit" value="Next" onclick="document.body.innerText = 'Taking you to your organization’s sign-in page';
        setTimeout(() => location.href = '${at.company}/adfs/ls/', 50)">`,
    '/login.srf': withCookie(
      form('<h1>Stay signed in?</h1><input type="button" value="No"><input type="submit" value="Yes">', '/done'),
    ),
    '/done': done,
  },
  company: {
    '/adfs/ls/': form(
      `<p>Sign in with your organizational account</p><input type="email" name="UserName" value="${USERNAME}">
      <input type="password" name="secret"><span role="button" onclick="document.forms[0].submit()">Sign in</span>`,
      '/adfs/check',
    ),
    '/adfs/check': withPassword(withCookie(postOn(`${at.provider}/login.srf`))),
  },
});
