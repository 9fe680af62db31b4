import { Ban, CircleCheck, CircleDashed, Clock, Lock, TriangleAlert, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import type { NeededField, Site } from '../../../src/contract/api/sites.ts';
import { Badge } from '../../ui/badge.tsx';

export const STATUS_NAMES = { active: 'Connected', new: 'Not signed in', expired: 'Expired', revoked: 'Revoked' };
export const ENGINE_NAMES = { auto: 'Automatic', basic: 'Basic', advanced: 'Advanced' };
export const PROVIDER_NAMES = { google: 'Google', microsoft: 'Microsoft' };

const LOOKS = {
  active: { tone: 'success', icon: CircleCheck },
  new: { tone: 'neutral', icon: CircleDashed },
  expired: { tone: 'warning', icon: TriangleAlert },
  revoked: { tone: 'danger', icon: Ban },
} as const;

export function StatusBadge({ site }: { site: Site }): ReactNode {
  if (site.problem?.retryAt)
    return (
      <Badge icon={Clock} tone="info">
        Will retry
      </Badge>
    );
  return <Badge {...LOOKS[site.status]}>{STATUS_NAMES[site.status]}</Badge>;
}

export function Visibility({ site }: { site: Site }): ReactNode {
  if (site.conversationId) return <Badge icon={Lock}>Added in a conversation</Badge>;
  return (
    <Badge icon={site.shared ? Users : Lock} tone={site.shared ? 'info' : 'neutral'}>
      {site.shared ? 'Shared' : 'Private'}
    </Badge>
  );
}

export function describeLogin({ hasLogin, username }: Site): ReactNode {
  return hasLogin ? (username ?? 'Password only') : <span className="muted">None</span>;
}

/** Whether only a person can get it signed in. */
export function needsConnecting({ status, hasLogin, problem }: Site): boolean {
  return status === 'new' ? !hasLogin : status !== 'active' && !problem?.retryAt;
}

/** What the site asks for beyond the login, if that login is the viewer's own and so theirs to complete. */
export function lackingFields({ problem, fields }: Site): NeededField[] | undefined {
  return fields && problem?.fields?.length ? problem.fields : undefined;
}

export function connectVerb({ status, hasLogin }: Site): string {
  return status === 'new' && !hasLogin ? 'Connect' : 'Reconnect';
}
