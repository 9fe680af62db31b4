import type { Answer, RequestKind } from '../../contract/api/requests.ts';
import type { LoginInput } from '../../contract/api/sites.ts';
import { ERROR_STATUS, KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { putGrant } from '../../core/sites/grants.ts';
import { findEditableSite, findSite, type SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { inTransaction } from '../handler.ts';
import { allowSite } from './allow-site.ts';
import { answerEvent } from './answer-record.ts';
import { answerWrite } from './answer-write.ts';
import { ensureTypable } from './confirmation.ts';
import { passCode } from './pass-code.ts';
import { closeRequest, findRequest, settle, updateOpenRequest } from './records.ts';
import type { RequestParts, RequestRow } from './tables.ts';

/** A takeover is answered by saving the session of a live view. */
const ANSWER_TO: Partial<Record<RequestKind, Answer['answer']>> = {
  site: 'allow',
  act: 'allow',
  login: 'login',
  code: 'code',
  write: 'allow',
  confirm: 'allow',
};

/** Carries out a member's answer, once. If that fails, the request stays open for another. */
export async function answerRequest(parts: RequestParts, member: Member, id: string, answer: Answer): Promise<void> {
  const { db, claims, signals } = parts;
  const found = await findRequest(db, member, id);
  ensureFits(found, answer);
  if (found.kind === 'write') return answerWrite(parts, member, found, answer);
  const taken = await claims.during(id, async () => {
    const request = await findRequest(db, member, id);
    if (request.status !== 'open') return false;
    await updateOpenRequest(db, id, { setback: null });
    const siteId = await carryOut(parts, member, request, answer);
    const status = answer.answer === 'decline' ? 'declined' : 'done';
    await closeRequest(db, { ...request, siteId }, status);
    const agent = request.agentId === null ? null : await findAgent(db, member, request.agentId);
    const site = siteId === null ? undefined : await findSite(db, member, siteId).catch(() => undefined);
    await audit(db, callerOf(member, agent), answerEvent(status, { site, detail: `${request.kind}: ${status}` }));
    return true;
  });
  signals.notify(id);
  if (!taken?.value) throw requestClosed();
}

function requestClosed(): KeyporterError {
  return new KeyporterError(
    'request_closed',
    'This request has been answered or has expired. If the agent still needs it, have it ask again.',
  );
}

function ensureFits({ kind }: RequestRow, answer: Answer): void {
  const isStray =
    answer.answer === 'allow' &&
    ((answer.always && kind !== 'write') ||
      (answer.access && kind !== 'act') ||
      (answer.expiresAt !== undefined && kind !== 'site'));
  if (answer.answer === 'decline' || (answer.answer === ANSWER_TO[kind] && !isStray)) return;
  throw new KeyporterError(
    'invalid_request',
    `That does not answer a request of kind ${kind}. Open it in the console.`,
  );
}

/** @returns The id of the site that the request is about. */
async function carryOut(
  parts: RequestParts,
  member: Member,
  request: RequestRow,
  answer: Answer,
): Promise<string | null> {
  const { db } = parts;
  const { kind, agentId, siteId, origin, conversationId } = request;
  if (answer.answer === 'decline') {
    await parts.events.emit('request-declined', request);
    return siteId;
  }
  if (kind === 'site' && answer.answer === 'allow') {
    const allowance = { agentId: `${agentId}`, siteId, conversationId, expiresAt: answer.expiresAt };
    return (await allowSite(parts, member, new URL(origin), allowance)).id;
  }
  const findOwn = (tx: Database): Promise<SiteRecord> => findEditableSite(tx, member, `${siteId}`);
  if (kind === 'confirm') await findOwn(db).then(() => ensureTypable(parts, request));
  else if (answer.answer === 'code') await findOwn(db).then(() => passCode(parts, request, new Secret(answer.code)));
  else if (answer.answer === 'login') await answerLogin(parts, member, request, await findOwn(db), answer.login);
  else {
    await inTransaction(parts, async (inside) => {
      const site = await findOwn(inside.db);
      // Or a yes would bring back a grant that was removed a moment ago.
      if ((await settle(inside.db, request)).status === 'expired') throw requestClosed();
      const access = answer.access ?? request.access ?? 'act';
      await updateOpenRequest(inside.db, request.id, { access });
      await putGrant(inside.db, member, await findAgent(inside.db, member, `${agentId}`), site, { access });
    });
  }
  return siteId;
}

/** @throws Why the site is not signed in. That is the request's cause from then on. */
async function answerLogin(
  { db, events }: RequestParts,
  member: Member,
  request: RequestRow,
  site: SiteRecord,
  login: LoginInput,
): Promise<void> {
  // Without a password it only completes the login that the member has shared already.
  if (site.creatorId !== member.id || (site.shared && login.password !== undefined)) {
    throw new KeyporterError(
      'forbidden',
      `${site.name} is shared, so a login on it would sign in other people's runs. Store it on the site's own page.`,
    );
  }
  try {
    await events.emit('login-answered', member, site, login);
  } catch (error) {
    if (error instanceof KeyporterError && ERROR_STATUS[error.code] !== 400)
      await updateOpenRequest(db, request.id, { cause: error.code });
    throw error;
  }
}
