import { groupInWords } from '../../client/impact-words.ts';
import type { DependentKind, Fate, Impact } from '../../contract/api/impact.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Core } from '../../core/core.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import type { Removal, Rule } from '../dependents.ts';
import { inTransaction } from '../handler.ts';
import { describeImpact, type Found, findDependents } from './impact.ts';

type Parts = Pick<Core, 'db' | 'events'>;
type Call = { member: Member };
export type RemovalFinder = (call: Call, parts: Parts) => Promise<Removal<unknown>>;

const VERBS: Record<Exclude<Fate, 'kept'>, string> = {
  deleted: 'remove',
  paused: 'pause',
  stopped: 'stop',
  'signed-out': 'sign-out',
  'cut-off': 'cut-off',
  'passed-on': 'pass-on',
};

/** A dependent is audited under the name that its own deletion has. */
const DELETIONS: Partial<Record<DependentKind, string>> = {
  token: 'token.end',
  invitation: 'link.withdraw',
  identity: 'channel.unlink',
  address: 'site.remove-address',
  'write-kind': 'kind.remove',
};

/** Says what a route would destroy, by the same look-ups and rules as `remove`. */
export async function foresee(rules: Rule[], find: RemovalFinder, call: Call, parts: Parts): Promise<Impact> {
  const { subjects } = await find(call, parts);
  return describeImpact(
    call.member,
    await findDependents(rules, { db: parts.db, events: parts.events, by: call.member }, subjects),
  );
}

/** The one way in which a person destroys anything: all of it with an audit row for each dependent, or nothing. */
export async function remove(rules: Rule[], find: RemovalFinder, call: Call, parts: Parts): Promise<unknown> {
  const { member: by } = call;
  const { reply, after } = await inTransaction(parts, async (inside) => {
    const { db, events } = inside;
    const removal = await find(call, inside);
    const found = await findDependents(rules, { db, events, by }, removal.subjects);
    const { refusal } = describeImpact(by, found);
    if (refusal) throw new KeyporterError('forbidden', refusal);
    for (const dependent of found) {
      await dependent.carryOut?.();
      await record(db, removal.auditedAs ?? by, dependent, removal.because);
    }
    return { reply: await removal.run(), after: removal.after };
  });
  await after?.();
  return reply;
}

async function record(db: Database, by: Member, dependent: Found, because: string): Promise<void> {
  const { kind, fate, count, name, agent, site, auditsItself } = dependent;
  if (fate === 'kept' || auditsItself) return;
  const action = (fate === 'deleted' && DELETIONS[kind]) || `${kind}.${VERBS[fate]}`;
  const detail = `${name ?? groupInWords({ kind, count, names: [] })}, as ${because}`;
  await audit(db, callerOf(by, agent), { action, site, detail });
}
