import { Secret } from '../../contract/secret.ts';
import { AUTHENTICATOR, plain } from '../walls/words.ts';
import { MAIL, MAIL_SENT, PHONE } from './mail-words.ts';
import { codeIn, keysOf, linkIn } from './read-mail.ts';
import { isTrusted, newLines, type SeenForm, type Sight } from './sight.ts';
import type { SignInTask } from './task.ts';
import type { Visit } from './visit.ts';

/** Whether the page has just said that it sent a message which this sign-in can read. */
export function saysMailWasSent({ mail }: SignInTask, before: Sight, after: Sight): boolean {
  const said = newLines(before, after).map(({ text }) => plain(text));
  return mail !== undefined && MAIL_SENT.test(said.join(' '));
}

/** Whether the code that a page asks for is to be found in the site's mail. */
export function codeComesByMail({ mail, nextCode }: SignInTask, { text }: Sight): boolean {
  if (!mail) return false;
  if (MAIL_SENT.test(text)) return true;
  return !nextCode && !AUTHENTICATOR.test(text) && (MAIL.test(text) || !PHONE.test(text));
}

/** Waits for the site's message. It gives a code only if there is a form for one, and otherwise a link. */
export async function awaitMail(visit: Visit, form?: SeenForm): Promise<Secret | URL | undefined> {
  const { task } = visit;
  const found = await task.mail?.next(visit.askedAt, (mail) => {
    const link = linkIn(mail, ({ origin }) => isTrusted(origin, task), !form);
    const code = form && codeIn(mail, form.digits);
    return code || link ? { code, link } : undefined;
  });
  for (const key of found?.link ? keysOf(found.link) : []) task.redactor.add(new Secret(key), 'token');
  return found?.code ? new Secret(found.code) : found?.link;
}
