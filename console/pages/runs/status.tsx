import {
  Ban,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  Clock,
  Hand,
  Play,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '../../../src/contract/api/runs.ts';
import { Badge } from '../../ui/badge.tsx';

const LOOKS = {
  queued: { children: 'Queued', icon: Clock },
  running: { children: 'Running', icon: Play, tone: 'info' },
  waiting: { children: 'Waiting for model', icon: Clock, tone: 'info' },
  asking: { children: 'Waiting for you', icon: Hand, tone: 'warning' },
  askingOwner: { children: "Waiting for the site's owner", icon: Hand, tone: 'warning' },
  succeeded: { children: 'Succeeded', icon: CircleCheck, tone: 'success' },
  failed: { children: 'Failed', icon: CircleAlert, tone: 'danger' },
  cancelled: { children: 'Cancelled', icon: Ban },
  ended: { children: 'Ended', icon: CircleDashed },
  reached: { children: 'Goal reached', icon: CircleCheck, tone: 'success' },
  partly: { children: 'Partly reached', icon: TriangleAlert, tone: 'warning' },
  blocked: { children: 'Blocked', icon: TriangleAlert, tone: 'warning' },
  unknown: { children: 'No verdict', icon: CircleHelp },
} as const;

export function RunBadge({ run }: { run: RunSummary }): ReactNode {
  return <Badge {...LOOKS[lookOf(run)]} />;
}

/** A run that went to its end shows how far it got. */
function lookOf({ status, outcome, waiting, waitsFor, persona }: RunSummary): keyof typeof LOOKS {
  if (waitsFor) return waitsFor.link ? 'asking' : 'askingOwner';
  if (waiting) return 'waiting';
  const goal = outcome?.answer === null ? null : outcome?.goal;
  return goal && (persona || goal !== 'reached') ? goal : status;
}

export function isUnderWay({ status }: RunSummary): boolean {
  return status === 'queued' || status === 'running';
}
