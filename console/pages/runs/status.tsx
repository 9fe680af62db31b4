import { Ban, CircleAlert, CircleCheck, CircleDashed, CircleHelp, Clock, Play, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '../../../src/contract/api/runs.ts';
import { Badge } from '../../ui/badge.tsx';

const LOOKS = {
  queued: { children: 'Queued', icon: Clock },
  running: { children: 'Running', icon: Play, tone: 'info' },
  waiting: { children: 'Waiting for model', icon: Clock, tone: 'info' },
  succeeded: { children: 'Succeeded', icon: CircleCheck, tone: 'success' },
  failed: { children: 'Failed', icon: CircleAlert, tone: 'danger' },
  cancelled: { children: 'Cancelled', icon: Ban },
  ended: { children: 'Ended', icon: CircleDashed },
  reached: { children: 'Goal reached', icon: CircleCheck, tone: 'success' },
  partly: { children: 'Partly reached', icon: TriangleAlert, tone: 'warning' },
  blocked: { children: 'Blocked', icon: TriangleAlert, tone: 'warning' },
  unknown: { children: 'No verdict', icon: CircleHelp },
} as const;

/** A persona's run that went to its end shows how far the persona got. */
export function RunBadge({ run: { status, outcome, waiting } }: { run: RunSummary }): ReactNode {
  return <Badge {...LOOKS[(status === 'succeeded' && outcome?.goal) || (waiting ? 'waiting' : status)]} />;
}

export function isUnderWay({ status }: RunSummary): boolean {
  return status === 'queued' || status === 'running';
}
