import { LIMITS } from '../../contract/limits.ts';
import { Secret } from '../../contract/secret.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { codeForm, sendCode } from '../../engines/sign-in/code.ts';
import { lookAt, type Sight } from '../../engines/sign-in/sight.ts';
import type { SignInTask } from '../../engines/sign-in/task.ts';
import { Visit } from '../../engines/sign-in/visit.ts';
import { WayOn } from '../../engines/sign-in/way-on.ts';
import type { LiveView } from './live-view.ts';

/** `more` means that the page wants something else now. */
export type CodeOutcome = 'signed_in' | 'refused' | 'more';

/** What the page asks for, as a sign-in would see it. */
export function lookInto(view: LiveView): Promise<Sight | undefined> {
  return lookAt(view.page.browser.tab, taskOf(view));
}

/** Types a person's code into the held page, and goes on through whatever steps follow it. */
export async function enterCode(view: LiveView, code: Secret): Promise<CodeOutcome> {
  const codes = [code];
  const visit = new Visit(view.page.browser, { ...taskOf(view), nextCode: async () => codes.pop() });
  try {
    const asked = await visit.look();
    const form = codeForm(asked);
    const answer = form && (await sendCode(visit, asked, form));
    if (!answer) return 'more';
    // Going on from here could leave the form for "another way", and the person may only have mistyped.
    if (codeForm(answer) && !answer.signOutLink) return 'refused';
    delete visit.task.nextCode;
    const end = await new WayOn(visit, { ...asked, loginForm: true }, asked).finish(answer);
    return end === 'signed_in' ? end : 'more';
  } finally {
    await visit.clear('clearTyped');
    visit.close();
  }
}

/** The rest of a sign-in, after its password. It has none to send again (promise 6). */
export function taskOf({ page, site, wanted }: LiveView): SignInTask {
  return {
    url: wanted ?? new URL(site.url),
    siteUrl: new URL(site.url),
    login: { password: new Secret('') },
    inside: (url) => insideBoundary(site.domains, url),
    signInOrigins: page.reach.signInOrigins,
    mayReceivePassword: () => false,
    maySendPassword: () => false,
    beforeSubmit: async () => undefined,
    isResumed: true,
    redactor: page.lease.redactor,
    signal: AbortSignal.timeout(LIMITS.signInMs),
  };
}
