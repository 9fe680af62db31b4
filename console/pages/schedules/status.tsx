import type { ReactNode } from 'react';
import type { Firing } from '../../../src/contract/api/schedules.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { spelledOut } from '../../ui/words.ts';
import { RunBadge } from '../runs/status.tsx';

const TONES: Partial<Record<Firing['status'], Tone>> = {
  running: 'info',
  succeeded: 'success',
  failed: 'danger',
  skipped: 'warning',
};

export function FiringBadge({ firing: { status, runs } }: { firing: Firing }): ReactNode {
  const waiting = runs.find(({ waitsFor }) => waitsFor);
  if (waiting) return <RunBadge run={waiting} />;
  return <Badge tone={TONES[status]}>{spelledOut(status)}</Badge>;
}

/** A time as the schedule's own zone shows it. */
export function inZone(time: string, timeZone: string): string {
  const day = { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' } as const;
  return new Date(time).toLocaleString(undefined, { ...day, hour: '2-digit', minute: '2-digit', timeZone });
}
