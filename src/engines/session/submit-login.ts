import { LIMITS } from '../../contract/limits.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Access } from '../../core/core.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { maySendPassword, mayTypePassword } from '../../core/policy/password.ts';
import { lastTotpStep, recordTotpStep } from '../../core/sites/accounts.ts';
import { accountOf, type Login, updateLogin } from '../../core/sites/logins.ts';
import { wholeSite } from '../../core/sites/reach.ts';
import { nextTotp } from '../../core/sites/totp.ts';
import { hasPassword, signInMail } from '../../features/mail/sign-in-mail.ts';
import { signIn } from '../sign-in/sign-in.ts';
import type { SignInResult } from '../sign-in/task.ts';
import { changedMeanwhile } from './problems.ts';
import type { SitePage } from './site-page.ts';

/** Runs one sign-in in a page, under the site's password rules (promise 4). The caller holds the account's lock. */
export async function submitLogin(access: Access, page: SitePage, login: Login, url: URL): Promise<SignInResult> {
  const { site, redactor } = page.lease;
  const rules = { ...site, provider: login.provider, pinnedOrigin: login.pinnedOrigin };
  const signInOrigins = [...site.signInOrigins, ...(login.provider ? access.providers[login.provider] : [])];
  const signal = AbortSignal.timeout(LIMITS.signInMs);
  const { reach } = page;
  const { totpSecret } = login;
  // A page that the agent's own reach stopped half way must be loaded again under the wider one.
  const mustLoad = page.blocked !== undefined || !page.browser.tab.url.startsWith('http');
  page.reach = { ...wholeSite(site), signInOrigins };
  try {
    if (mustLoad) await page.goto(url);
    if (await clingsToLapsedToken(page)) {
      await page.forgetStorage();
      await page.goto(url);
    }
    return await signIn(page.browser, {
      url,
      siteUrl: new URL(site.url),
      signInUrl: site.signInUrl ? new URL(site.signInUrl) : undefined,
      login: {
        username: login.username ?? undefined,
        password: hasPassword(login) ? login.password : undefined,
        provider: login.provider ?? undefined,
      },
      inside: (address) => insideBoundary(site.domains, address),
      signInOrigins,
      mayReceivePassword: (origin) => mayTypePassword(rules, origin, access.providers),
      maySendPassword: (origin) => maySendPassword(rules, origin, access.providers),
      beforeSubmit: () => recordAttempt(access, page, login),
      nextCode: totpSecret ? () => nextCode(access, page, login, totpSecret, signal) : undefined,
      mail: await signInMail(access, site, login, signal),
      redactor,
      signal,
    });
  } finally {
    page.reach = reach;
    page.beginStep();
    page.answerBasicChallenges();
  }
}

/** Such an application offers no sign-in form for as long as its storage holds the token. */
async function clingsToLapsedToken(page: SitePage): Promise<boolean> {
  return !!page.given?.state.origins.length && page.dataRefused && !(await page.look()).loginForm;
}

/** Counted first, so that a crash between here and the site's answer cannot lead to endless retries (promise 6). */
async function recordAttempt({ db }: Access, { lease }: SitePage, login: Login): Promise<void> {
  const { site } = lease;
  const now = await db.selectFrom('sites').select('epoch').where('id', '=', site.id).executeTakeFirst();
  if (now?.epoch !== site.epoch) throw changedMeanwhile(site);
  await updateLogin(db, login, { openAttempts: login.openAttempts + 1 });
}

async function nextCode(
  { db }: Access,
  { lease }: SitePage,
  login: Login,
  seed: Secret,
  signal: AbortSignal,
): Promise<Secret> {
  const account = accountOf(lease.site, login);
  const { code, step } = await nextTotp(seed, await lastTotpStep(db, account), signal);
  await recordTotpStep(db, account, step);
  lease.redactor.add(code, 'code');
  return code;
}
