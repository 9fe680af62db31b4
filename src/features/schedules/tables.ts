import type { Generated } from 'kysely';
import type { Named } from '../../contract/api/route.ts';
import type { Delivery, FiringStatus } from '../../contract/api/schedules.ts';
import type { Member } from '../../core/identity/members.ts';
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
  /** Null while its order, from an earlier version, knows personas and logins only by name. */
  hasIds: Flag | null;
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
  /** To the webhook. Until it is settled, the firing has yet to be reported anywhere. */
  delivery: Delivery | null;
  channelDelivery: Delivery | null;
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
  chats: LinkedChats;
}

/** The private chats that members have linked on channels. */
export interface LinkedChats {
  /** The channel, unless the member has no such chat there. */
  find(member: Member, nameOrId: string): Promise<Named>;
  /** Says whether the service took all of the Markdown. */
  send(memberId: string, channelId: string, text: string): Promise<boolean>;
}
