import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import type { ToolResult } from '../../contract/api/tools.ts';
import type { TranscriptStep } from '../../contract/api/transcripts.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { type Database, idList, insertRow } from '../../core/store/database.ts';
import type { PictureRow, TranscriptPartRow, TranscriptStore } from './tables.ts';

type OfRun = { runId: string; workspaceId: string };
export type Picture = NonNullable<ToolResult['image']>;

/** Steps in a row, sealed, with their pictures. */
export interface SealedSteps {
  part: TranscriptPartRow;
  pictures: PictureRow[];
}

const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/** The steps are masked already. They are compressed off the main thread, as pages of one site repeat each other. */
export async function sealSteps(
  { sealer }: TranscriptStore,
  run: OfRun,
  steps: TranscriptStep[],
  pictures: Map<number, Picture>,
): Promise<SealedSteps> {
  const sealAt = async (
    table: 'transcriptParts' | 'pictures',
    position: number,
    value: unknown,
  ): Promise<PictureRow> => {
    const row = { ...run, id: `${run.runId}:${position}`, createdAt: timestamp() };
    return { ...row, sealed: await sealer.seal(table, row, new Secret(value)) };
  };
  const [firstPosition, lastPosition] = [steps[0]?.position ?? 0, steps.at(-1)?.position ?? 0];
  const packed = await promisify(brotliCompress)(JSON.stringify(steps), FASTEST);
  const part = await sealAt('transcriptParts', firstPosition, packed.toString('base64'));
  return {
    part: { ...part, firstPosition, lastPosition },
    pictures: await Promise.all([...pictures].map(([position, picture]) => sealAt('pictures', position, picture))),
  };
}

/** Writes them in one commit, but for those whose run was deleted meanwhile. */
export async function insertSteps(db: Database, batch: SealedSteps[]): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const runIds = batch.map(({ part }) => part.runId);
    const runs = new Set(
      (await tx.selectFrom('runs').select('id').where('id', 'in', idList(runIds)).execute()).map(({ id }) => id),
    );
    for (const { part, pictures } of batch.filter(({ part }) => runs.has(part.runId))) {
      await insertRow(tx, 'transcriptParts', part);
      for (const picture of pictures) await insertRow(tx, 'pictures', picture);
    }
  });
}

/** The steps after a position, of those written since a time. */
export async function readSteps(
  { db, sealer }: TranscriptStore,
  runId: string,
  { after, limit, since }: { after: number; limit: number; since: string },
): Promise<TranscriptStep[]> {
  const later = db
    .selectFrom('transcriptParts')
    .where('runId', '=', runId)
    .where('lastPosition', '>', after)
    .where('createdAt', '>', since)
    .orderBy('lastPosition');
  const first = await later.select('firstPosition').limit(1).executeTakeFirst();
  if (!first) return [];
  const end = Math.max(first.firstPosition, after + 1) + limit;
  const steps: TranscriptStep[] = [];
  for (const row of await later.selectAll().where('firstPosition', '<', end).limit(limit).execute()) {
    const packed = Buffer.from((await sealer.unseal<string>('transcriptParts', row)).reveal(), 'base64');
    steps.push(...JSON.parse((await promisify(brotliDecompress)(packed)).toString()));
  }
  return steps.filter(({ position }) => position > after && position < end);
}
