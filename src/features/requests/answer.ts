import type { Answer, RequestKind } from '../../contract/api/requests.ts';
import type { LoginInput } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { setLogin } from '../../core/sites/connect.ts';
import { putGrant } from '../../core/sites/grants.ts';
import { findEditableSite, findSite, type SiteRecord } from '../../core/sites/sites.ts';
import { allowSite } from './allow-site.ts';
import { passCode } from './pass-code.ts';
import { claimRequest, closedAs, findRequest, isSignInKind, updateOpenRequest } from './records.ts';
import type { RequestRow } from './tables.ts';

/** A takeover is answered by saving the session of a live view. */
const ANSWER_TO: Partial<Record<RequestKind, Answer['answer']>> = {
  site: 'allow',
  act: 'allow',
  login: 'login',
  code: 'code',
};

/** Carries out a member's answer, once. If that fails, the request stays open for another. */
export async function answerRequest(access: Access, member: Member, id: string, answer: Answer): Promise<void> {
  const { db, signals } = access;
  const request = await findRequest(db, member, id);
  await claimRequest(db, id);
  try {
    const siteId = await carryOut(access, member, request, answer);
    const status = answer.answer === 'decline' ? 'declined' : 'done';
    await updateOpenRequest(db, id, { ...closedAs(status), siteId });
    const agent = request.agentId === null ? null : await findAgent(db, member, request.agentId);
    const site = siteId === null ? undefined : await findSite(db, member, siteId).catch(() => undefined);
    const detail = `${request.kind}: ${status}`;
    await audit(db, callerOf(member, agent), { action: 'request.answer', site, detail });
  } finally {
    await updateOpenRequest(db, id, { claimedUntil: null });
    signals.notify(id);
  }
}

/** @returns The id of the site that the request is about. */
async function carryOut(access: Access, member: Member, request: RequestRow, answer: Answer): Promise<string | null> {
  const { db } = access;
  const { kind, agentId, siteId, origin, conversationId } = request;
  if (answer.answer === 'decline') {
    const view = isSignInKind(kind) && access.live.onSite(member.id, `${siteId}`);
    if (view) await access.live.end(view);
    return siteId;
  }
  if (answer.answer !== ANSWER_TO[kind]) {
    throw new KeyporterError(
      'invalid_request',
      `That does not answer a request of kind ${kind}. Open it in the console.`,
    );
  }
  if (kind === 'site')
    return (await allowSite(db, member, new URL(origin), { agentId: `${agentId}`, siteId, conversationId })).id;
  const site = await findEditableSite(db, member, `${siteId}`);
  if (answer.answer === 'code') await passCode(access, request, new Secret(answer.code));
  else if (answer.answer === 'login') await storeOwnLogin(access, member, site, answer.login);
  else await putGrant(db, member, await findAgent(db, member, `${agentId}`), site, { access: 'act' });
  return siteId;
}

async function storeOwnLogin(access: Access, member: Member, site: SiteRecord, login: LoginInput): Promise<void> {
  if (site.creatorId === member.id && !site.shared) return setLogin(access, member, site, login);
  throw new KeyporterError(
    'forbidden',
    `${site.name} is shared, so a login on it would sign in other people's runs. Store it on the site's own page.`,
  );
}
