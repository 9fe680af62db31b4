import { type Expression, expressionBuilder, type SqlBool, sql } from 'kysely';
import { KeyporterError } from '../../contract/errors.ts';
import { sizeInWords } from '../../contract/file-name.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Database } from '../../core/store/database.ts';
import type { Tables } from '../../core/store/tables.ts';
import { dropContent } from './removal.ts';
import type { FileRow, FileSettings, FileState } from './tables.ts';

/** Some files that are limited together. */
interface Allowance {
  among: Expression<SqlBool>;
  states: FileState[];
  bytes: number;
  count: number;
  refusal: string;
}

/** Makes room for a file or refuses it, inside the transaction that adds it. Only fetched files give way. */
export async function makeRoom(tx: Database, settings: FileSettings, file: FileRow): Promise<void> {
  for (const allowance of allowancesOf(settings, file)) await fit(tx, allowance, file.size);
}

function allowancesOf({ fileSpaceBytes }: FileSettings, { runId, memberId, workspaceId, state }: FileRow): Allowance[] {
  const eb = expressionBuilder<Tables, 'files'>();
  const ofRun: Allowance = {
    among: eb('runId', '=', runId),
    states: ['writing', 'kept', 'linked'],
    bytes: LIMITS.runFileBytes,
    count: LIMITS.runFiles,
    refusal:
      `A run holds at most ${LIMITS.runFiles} files and ${sizeInWords(LIMITS.runFileBytes)}. ` +
      'Use another run, or have a member delete some with `keyporter file rm`.',
  };
  const ofMember: Allowance = {
    among: memberId ? eb('memberId', '=', memberId) : eb('memberId', 'is', null).and('workspaceId', '=', workspaceId),
    states: ['writing', 'kept'],
    bytes: fileSpaceBytes,
    count: LIMITS.memberFiles,
    refusal:
      `${memberId ? 'A member has' : 'Visitors have'} room for ${LIMITS.memberFiles} files and ` +
      `${sizeInWords(fileSpaceBytes)}. Delete some with \`keyporter file rm\`, or raise KEYPORTER_FILE_SPACE.`,
  };
  return [...(runId ? [ofRun] : []), ...(state === 'linked' ? [] : [ofMember])];
}

async function fit(tx: Database, { among, states, bytes, count, refusal }: Allowance, size: number): Promise<void> {
  const counted = tx.selectFrom('files').where(among);
  const used = await counted
    .where('state', 'in', states)
    .select([sql<number>`count(*)`.as('count'), sql<number>`coalesce(sum(size), 0)`.as('bytes')])
    .executeTakeFirstOrThrow();
  const over = { count: used.count + 1 - count, bytes: used.bytes + size - bytes };
  const oldest = counted
    .select(['id', 'size'])
    .where('state', '=', 'kept')
    .where('source', '=', 'fetch')
    .orderBy('createdAt')
    .orderBy('number');
  while (over.count > 0 || over.bytes > 0) {
    const file = await oldest.limit(1).executeTakeFirst();
    // This undoes the transaction, so nothing has given way in vain.
    if (!file) throw new KeyporterError('limit_reached', `There is no room for the file. ${refusal}`);
    await dropContent(tx, file.id, 'displaced');
    over.count--;
    over.bytes -= file.size;
  }
}
