import type { transcriptRoutes } from '../../contract/api/transcripts.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import { noSuchRun, runsSeenBy } from '../../tools/runs/records.ts';
import type { Handlers } from '../handler.ts';
import type { Transcripts } from './transcripts.ts';

export const transcriptHandlers: Handlers<typeof transcriptRoutes, { db: Database; transcripts: Transcripts }> = {
  'GET /api/v1/runs/{id}/transcript': async ({ member, params, query }, { db, transcripts }) => {
    await ensureSeen(db, member, params.id);
    await transcripts.flush(params.id);
    return transcripts.read(params.id, query);
  },

  'GET /api/v1/runs/{id}/pictures/{position}': async ({ member, params }, { db, transcripts }) => {
    await ensureSeen(db, member, params.id);
    const picture = await transcripts.picture(params.id, Number(params.position));
    if (!picture) throw new KeyporterError('not_found', 'That step has no picture, or it is no longer kept.');
    const headers = { 'content-type': picture.mimeType, 'cache-control': 'no-store' };
    return new Response(Buffer.from(picture.data, 'base64'), { headers });
  },
};

async function ensureSeen(db: Database, member: Member, id: string): Promise<void> {
  await db
    .selectFrom('runs')
    .select('id')
    .where('id', '=', id)
    .where(runsSeenBy(member))
    .executeTakeFirstOrThrow(noSuchRun);
}
