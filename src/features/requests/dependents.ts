import { hasExpired } from '../../core/identity/tokens.ts';
import type { Database } from '../../core/store/database.ts';
import { type Dependent, partsOf, type Rule, rowsLike, rule } from '../dependents.ts';
import type { RequestRow, WriteKindRow } from './tables.ts';

export const requestDependents: Rule[] = [
  rule('agents', ['requests'], ({ db }, { id }) => openRequests(db, { agentId: id })),
  rule('sites', ['requests'], ({ db }, { id }) => openRequests(db, { siteId: id })),
  rule('members', ['requests'], ({ db }, { member }) => openRequests(db, { memberId: member.id })),
  rule('sites', ['writeKinds'], ({ db }, { id }) => kinds(db, { siteId: id, standing: 'read' })),
  rule('grants', ['writeKinds'], ({ db }, { agent, site }) => kinds(db, { agentId: agent.id, siteId: site.id })),
  partsOf('requests', ['requestCodes', 'requestWrites', 'requestPictures']),
];

async function openRequests(db: Database, like: Partial<RequestRow>): Promise<Dependent[]> {
  const rows = await rowsLike(db, 'requests', { ...like, status: 'open' });
  return rows.filter(({ expiresAt }) => !hasExpired(expiresAt)).map(({ id }) => ({ kind: 'request', id }));
}

async function kinds(db: Database, like: Partial<WriteKindRow>): Promise<Dependent[]> {
  return (await rowsLike(db, 'writeKinds', like)).map(({ id }) => ({ kind: 'write-kind', id }));
}
