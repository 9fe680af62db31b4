import type { Generated } from 'kysely';
import type { Delivery, FiringStatus } from '../../contract/api/schedules.ts';
import type { Flag, SealedRow } from '../../core/store/tables.ts';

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

/** What it runs and its webhook are sealed. */
export interface ScheduleRow extends SealedRow {
  /** The last editor, for whom it acts. */
  memberId: string;
  name: string;
  nameKey: string;
  cron: string;
  timeZone: string;
  paused: Flag;
  nextAt: string | null;
  /** What the clock said when `nextAt` was worked out. */
  reckonedAt: string;
  /** Grows with every change and every firing, for compare-and-swap. */
  version: number;
}

export interface FiringRow {
  id: Generated<number>;
  scheduleId: string;
  /** For whom it acted. */
  memberId: string;
  dueAt: string;
  status: FiringStatus;
  runIds: string;
  /** Why it started no run. */
  problem: string | null;
  delivery: Delivery | null;
  /** When a job for it was last sent or taken. */
  activeAt: string;
}

export interface TranscriptTables {
  transcriptParts: TranscriptPartRow;
  pictures: PictureRow;
  schedules: ScheduleRow;
  firings: FiringRow;
}
