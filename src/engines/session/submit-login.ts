import { LIMITS } from '../../contract/limits.ts';
import { timestamp } from '../../contract/stamps.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { maySendPassword, mayTypePassword } from '../../core/policy/password.ts';
import { changeSite } from '../../core/sites/change.ts';
import { accountOf, type Login, updateLogin } from '../../core/sites/logins.ts';
import type { Engines } from '../engines.ts';
import type { SignInResult, SignInTask } from '../sign-in/task.ts';
import { freshCode } from './account-lock.ts';
import type { SitePage } from './site-page.ts';
import { signInWithLogin } from './with-passkey.ts';

/**
 * Runs one sign-in in a page, under the site's password rules (promise 4).
 *
 * @param lost That of the account's lock, which the caller holds.
 */
export function submitLogin(
  engines: Engines,
  page: SitePage,
  login: Login,
  url: URL,
  lost: AbortSignal,
): Promise<SignInResult> {
  return signingInAt(page, url, async () => {
    if (await clingsToLapsedToken(page)) {
      await page.browser.clearStorage();
      await page.goto(url);
    }
    const task = taskFor(engines, page, login, url, lost);
    const result = await signInWithLogin(engines.db, page, login, {
      ...task,
      mail: await engines.help.mailFor(page.lease.site, login, task.signal),
      shown: page.need === 'person' ? undefined : await engines.help.stepsFor(page.lease.site, login),
    });
    page.awaitedPush = result.outcome === 'code_needed' ? result.push : undefined;
    if (result.outcome !== 'unapproved_origin') return result;
    const provider = page.reach.providerAt(result.origin ?? '');
    return provider && provider !== login.provider ? { ...result, provider } : result;
  });
}

/** What may be typed into the page for this login, and where it may go. */
export function taskFor(engines: Engines, page: SitePage, login: Login, url: URL, lost: AbortSignal): SignInTask {
  const { site, redactor } = page.lease;
  const { db, providers } = engines;
  const { totpSecret } = login;
  const rules = {
    ...site,
    provider: login.provider,
    pinnedOrigin: login.pinnedOrigin,
    federated: page.reach.federation.origins,
  };
  const signal = AbortSignal.any([lost, AbortSignal.timeout(LIMITS.signInMs)]);

  /** Counted first, so that a crash between here and the site's answer cannot lead to endless retries (promise 6). */
  async function beforeSubmit(): Promise<void> {
    lost.throwIfAborted();
    const attempt = { openAttempts: login.openAttempts + 1, triedAt: timestamp() };
    await changeSite(db, site, async (tx) => void (await updateLogin(tx, login, attempt)));
  }

  return {
    url,
    siteUrl: new URL(site.url),
    signInUrl: site.signInUrl ? new URL(site.signInUrl) : undefined,
    login: {
      username: login.username ?? undefined,
      password: login.hasPassword ? login.password : undefined,
      provider: login.provider ?? undefined,
      fields: login.fields,
    },
    inside: (address) => insideBoundary(site.domains, address),
    signInOrigins: page.reach.signInOrigins,
    mayReceivePassword: (origin) => mayTypePassword(rules, origin, providers),
    maySendPassword: (origin) => maySendPassword(rules, origin, providers),
    beforeSubmit,
    nextCode: totpSecret ? () => freshCode(db, accountOf(site, login), totpSecret, signal) : undefined,
    redactor,
    signal,
  };
}

/** Does `work` under a sign-in's reach, with the page loaded as a sign-in needs it. */
export function signingInAt<T>(page: SitePage, url: URL, work: () => Promise<T>): Promise<T> {
  return page.whileSigningIn(async (lacksPictures) => {
    // A page that the agent's own reach stopped half way must be loaded again under the wider one.
    if (lacksPictures || page.blocked || !page.browser.tab.url.startsWith('http')) await page.goto(url);
    return work();
  });
}

/** Such an application offers no sign-in form for as long as its storage holds the token. */
async function clingsToLapsedToken(page: SitePage): Promise<boolean> {
  return !!page.lease.session.current?.state.origins.length && page.dataRefused && !(await page.signs()).loginForm;
}
