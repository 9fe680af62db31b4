import type { Generated } from 'kysely';
import type { Delivery, FiringStatus } from '../../contract/api/schedules.ts';
import type { HttpClient } from '../../core/net/http.ts';
import type { Flag, SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';
import type { Runner } from '../runner/runner.ts';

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
  /** When it last changed. */
  activeAt: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    schedules: ScheduleRow;
    firings: FiringRow;
  }
}

export interface ScheduleParts extends FeatureCore<'schedules'> {
  runner: Runner;
  /** For webhooks. */
  http: HttpClient;
}
