// The ways in which a sign-in's secret is handed to a site. No other file of this folder reveals one.
import { setTimeout as sleep } from 'node:timers/promises';
import type { PasskeyKey } from '../../contract/passkey.ts';
import type { Secret } from '../../contract/secret.ts';
import { isMaskedByFieldOnly } from '../../core/redact/needle.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import { type Signer, signerOf } from '../chromium/authenticator.ts';
import type { SecretGuard } from '../chromium/secret-guard.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Stored } from '../procedures/sign-in-steps.ts';
import { inPage } from '../view/page-calls.ts';
import type { StepTarget } from '../view/refs.ts';
import { signInScript, unlessGone } from './frames.ts';
import { listensForKeys, pressKeys } from './keys.ts';
import { keepFromLines } from './short-secrets.ts';
import type { SeenForm } from './sight.ts';
import type { SignInTask } from './task.ts';
import type { AskedField, Filled } from './view.ts';
import type { Visit } from './visit.ts';

/** What the last key sets off is not yet under way when the key has been handled. */
const AFTER_KEYS_MS = 250;

/** Types the password. Here as below, the page code refuses unless the form is still the one that was checked. */
export async function typePassword(visit: Visit, form: SeenForm, secret: Secret): Promise<boolean> {
  const { frame, expected } = form;
  const password = secret.reveal();
  // The key for a line break would send the form.
  const hasKeys = !/\p{Cc}/u.test(password);
  if (!hasKeys || !(await listensForKeys(form, 'password'))) {
    const typed = await unlessGone(frame.call(signInScript, 'fillPassword', expected, password));
    if (typed !== 'wants keys' || !hasKeys) return typed === true;
  }
  await visit.settle();
  const { maySendPassword } = visit.task;
  const endGuard = visit.browser.guardSecret({
    inPieces: true,
    carries: () => false,
    allowed: (url) => maySendPassword(url.origin),
  });
  const refusals = visit.refusals.length;
  try {
    const typed = await pressKeys(visit, form, 'password', password);
    await sleep(AFTER_KEYS_MS);
    await visit.settle();
    // These were stopped unread, which is no reason to accuse their origins.
    visit.refusals.push(...visit.refusals.splice(refusals).filter(({ kind }) => kind !== 'asset'));
    return typed;
  } finally {
    endGuard();
  }
}

/** For a field that a person has pointed out. The page code refuses one that does not hide its text, or is on another origin. */
export async function typeSecretInto({ frame, address }: StepTarget, secret: Secret): Promise<boolean> {
  return (await unlessGone(frame.call(inPage, 'typePassword', address, frame.origin, secret.reveal()))) === 'typed';
}

/** A further field's value, for a field that shows it. */
export function textOf(value: Secret): string {
  return value.reveal();
}

/** Which of a login's values a person has typed. */
export function storedAs(login: SignInTask['login'], text: string): Stored | undefined {
  if (text !== '' && text === login.password?.reveal()) return 'password';
  if (text.trim().toLowerCase() === login.username?.toLowerCase()) return 'username';
  const [field] =
    Object.entries(login.fields ?? {}).find(([, value]) => value !== true && value.reveal() === text) ?? [];
  return field === undefined ? undefined : { field };
}

export function typeCode({ frame, expected }: SeenForm, code: Secret): Promise<boolean | undefined> {
  return unlessGone(frame.call(signInScript, 'fillCode', expected, code.reveal()));
}

/** Gives one of the login's further fields its value. Only a secret one is masked: a company's name is all over its pages. */
export function typeField(
  task: SignInTask,
  { frame, expected }: SeenForm,
  { label, kind }: AskedField,
  value: Secret | true,
): Promise<Filled | undefined> {
  if (kind === 'secret' && value !== true) {
    task.redactor.add(value, 'password');
    if (isMaskedByFieldOnly(value.reveal())) keepFromLines(task, value.reveal());
  }
  return unlessGone(frame.call(signInScript, 'fillExtra', expected, label, value === true || value.reveal()));
}

/** Gives a passkey to the authenticator. A page gets a signature, and never the key. */
export function passkeySigner(browser: SiteBrowser, key: Secret<PasskeyKey>): Signer {
  return signerOf(browser, key.reveal());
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
    carries: (text) => finder.spans(text).length > 0 || (password !== '' && asValue.test(text)),
    allowed: (url) => maySend(url.origin),
  };
}
