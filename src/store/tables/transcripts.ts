import type { SealedRow } from '../tables.ts';

/** Steps of one run that were written together. */
export interface TranscriptPartRow extends SealedRow {
  runId: string;
  firstPosition: number;
  lastPosition: number;
  createdAt: string;
}

/** `id` is that of the run and the step's position. */
export interface PictureRow extends SealedRow {
  runId: string;
  createdAt: string;
}

export interface TranscriptTables {
  transcriptParts: TranscriptPartRow;
  pictures: PictureRow;
}
