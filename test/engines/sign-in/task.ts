import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import type { SiteBrowser } from '../../../src/engines/chromium/site-browser.ts';
import { signIn } from '../../../src/engines/sign-in/sign-in.ts';
import type { SignInTask } from '../../../src/engines/sign-in/task.ts';

export const USERNAME = 'alice@example.test';
export const PASSWORD = 'T4 "pa$$" &<w>+%2F=\\é';

/** Goes to `address` as the gateway does, and signs in. The password may go to its origin and the sign-in origins. */
export async function signInAt(browser: SiteBrowser, address: string, changes: Partial<SignInTask> = {}) {
  const url = new URL(address);
  const approved = (origin: string) => origin === url.origin || !!changes.signInOrigins?.includes(origin);
  await browser.tab.goto(url).catch(() => undefined);
  return signIn(browser, {
    url,
    siteUrl: new URL(url.origin),
    login: { username: USERNAME, password: new Secret(PASSWORD) },
    inside: ({ origin }) => origin === url.origin,
    signInOrigins: [],
    mayReceivePassword: approved,
    maySendPassword: approved,
    beforeSubmit: async () => undefined,
    redactor: new Redactor(),
    signal: new AbortController().signal,
    ...changes,
  });
}
