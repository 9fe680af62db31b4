import { Ban, Check, CircleAlert, CircleHelp, Hourglass, type LucideIcon, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AuditEntry } from '../../../src/contract/api/audit.ts';
import { ERROR_STATUS, type ErrorCode, isSiteFailure } from '../../../src/contract/errors.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { reasonInWords } from './reasons.ts';

type Look = [text: string, tone: Tone, icon?: LucideIcon];

const STARTED: Look = ['Started', 'neutral', Play];
const UNDECIDED: Look = ['Not verified', 'warning', CircleHelp];
const SIGNED_IN: Look = ['Signed in', 'success', Check];

/** Only what was seen to work is green. Any other row says that something was let through, and not how it ended. */
const LET_THROUGH: Record<string, Look> = {
  'write.sent': ['Sent', 'success', Check],
  'request.open': ['Asked', 'neutral', Hourglass],
  'run.start': STARTED,
  'schedule.run': STARTED,
  'site.check': STARTED,
  'site.background-check': STARTED,
  'site.import': STARTED,
  'site.try-login': STARTED,
  'site.sign-in': SIGNED_IN,
  'site.check-passed': SIGNED_IN,
  'site.check-undecided': UNDECIDED,
  'site.store-session': SIGNED_IN,
  'site.store-untested-session': UNDECIDED,
};

export function Outcome({ entry }: { entry: AuditEntry }): ReactNode {
  const [text, tone, icon] = lookOf(entry);
  const { action, reason } = entry;
  return (
    <>
      <Badge tone={tone} icon={icon}>
        {text}
      </Badge>
      {reason && action !== 'write.held' && (
        <p className="hint" title={reason}>
          {reasonInWords(reason)}
        </p>
      )}
    </>
  );
}

function lookOf({ action, decision, reason }: AuditEntry): Look {
  const code = reason as ErrorCode;
  if (action === 'write.held') return ['Held', 'warning', Hourglass];
  if (decision === 'allowed') return LET_THROUGH[action] ?? ['Allowed', 'neutral'];
  if (action === 'write.stopped') return ['Not sent', 'danger', Ban];
  if (code === 'request_declined') return ['Declined', 'danger', Ban];
  const isRefusal = ERROR_STATUS[code] <= 403 && !isSiteFailure(code);
  return isRefusal ? ['Refused', 'danger', Ban] : ['Failed', 'danger', CircleAlert];
}
