import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { CheckReport, Site } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { refresh } from '../../api/queries.ts';
import { Notice, Refusal } from '../../ui/notice.tsx';
import { toast } from '../../ui/toast.tsx';

interface Attempt {
  confirmPassword?: 'true';
}

type Check = UseMutationResult<CheckReport, Error, Attempt>;

/** Tries a site's session, which signs in if it has ended, and says so if that worked. */
export function useCheck({ id }: Site, onSignedIn?: () => void): Check {
  async function check({ confirmPassword }: Attempt): Promise<CheckReport> {
    const report = await call('POST /api/v1/sites/{id}/check', { id, query: { confirmPassword } });
    // A failure is shown from the site on screen, which must not be older than the report.
    if (!report.signedIn) await refresh();
    return report;
  }
  return useTask(check, {
    onSuccess({ signedIn, detail }) {
      if (!signedIn) return;
      toast(detail);
      onSignedIn?.();
    },
  });
}

/** Why a check failed without the site expiring, such as a site that is down. `Problem` shows the other failures. */
export function CheckFailure({ site, check: { data } }: { site: Site; check: Check }): ReactNode {
  if (!data || data.signedIn || data.site.problem || data.site.checkedAt !== site.checkedAt) return null;
  return (
    <Notice tone="warning" title="The check did not succeed">
      <Refusal {...data} />
    </Notice>
  );
}
