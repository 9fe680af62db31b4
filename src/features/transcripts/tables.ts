import type { SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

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

declare module '../../core/store/tables.ts' {
  interface Tables {
    transcriptParts: TranscriptPartRow;
    pictures: PictureRow;
  }
}

export type TranscriptStore = FeatureCore<'transcriptParts' | 'pictures'>;
