import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { findLogin, type Login, updateLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { deleteRows, findRow, putRow } from '../../core/store/database.ts';
import { type SignInStep, type SignInSteps, signInStepsOf } from '../../engines/procedures/sign-in-steps.ts';
import { targetInWords } from '../../engines/procedures/targets.ts';
import { storedAs } from '../../engines/sign-in/secrets.ts';
import { inTransaction } from '../handler.ts';
import type { LiveView } from './live-view.ts';
import type { LiveParts } from './live-views.ts';

type Store = Pick<LiveParts, 'db' | 'sealer'>;

/** Only the member who stored a login says where its values go. */
export async function findSignInSteps(
  { db, sealer }: Store,
  site: SiteRecord,
  login: Login,
): Promise<SignInSteps | undefined> {
  const row = await findRow(db, 'signInSteps', { id: site.id, memberId: login.storedBy });
  return row && (await sealer.unseal<SignInSteps>('signInSteps', row)).reveal();
}

/** Keeps the steps of a sign-in that has just worked. A stored password that was typed in it is right after all. */
export async function keepSignInSteps(parts: Store, member: Member, { recorder, site, page }: LiveView): Promise<void> {
  const { login } = page.lease;
  if (!recorder || !login) return;
  const values = { username: login.username ?? undefined, password: login.password, fields: login.fields };
  const shown = signInStepsOf(recorder, {
    storedAs: (text) => storedAs(values, text),
    isTrusted: (origin) =>
      URL.canParse(origin) &&
      (insideBoundary(site.domains, new URL(origin)) || page.reach.signInOrigins.includes(origin)),
  });
  if (!shown) return;
  await inTransaction(parts, async ({ db, sealer }) => {
    if ((await findLogin(db, site.id))?.enteredAt !== login.enteredAt) return;
    const { id, workspaceId } = site;
    const sealed = await sealer.seal('signInSteps', site, new Secret(shown));
    await putRow(db, 'signInSteps', { id, workspaceId, memberId: member.id, shownAt: timestamp(), sealed });
    if (shown.steps.some(({ takes }) => takes === 'password'))
      await updateLogin(db, login, { rejected: 0, openAttempts: 0, outages: 0, triedAt: null, proven: 1 });
    await audit(db, callerOf(member), { action: 'site.keep-steps', site, detail: `${shown.steps.length} steps` });
  });
}

export async function describeSignInSteps(
  { db, sealer }: Store,
  member: Member,
  site: SiteRecord,
): Promise<{ steps: string[]; shownAt: string | null }> {
  const row = await findRow(db, 'signInSteps', { id: site.id });
  if (!row) return { steps: [], shownAt: null };
  const { steps } = (await sealer.unseal<SignInSteps>('signInSteps', row)).reveal();
  return { steps: steps.map((step) => inWords(step, row.memberId === member.id)), shownAt: row.shownAt };
}

export function forgetSignInSteps(parts: Store, member: Member, site: SiteRecord): Promise<void> {
  return inTransaction(parts, async ({ db }) => {
    await deleteRows(db, 'signInSteps', { id: site.id });
    await audit(db, callerOf(member), { action: 'site.forget-steps', site });
  });
}

/** @example 'type the password in textbox "PIN"' */
function inWords({ action, target, takes, text }: SignInStep, withTexts: boolean): string {
  const stored = takes && (typeof takes === 'object' ? `the field "${takes.field}"` : `the ${takes}`);
  const what = stored ?? (text && (withTexts || action === 'press' ? JSON.stringify(text) : 'a text'));
  return [action, what, what && target && 'in', target && targetInWords(target, {})].filter(Boolean).join(' ');
}
