import type { ReactNode } from 'react';
import type { AccessRequest } from '../../../src/contract/api/requests.ts';
import { useChange } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';

/** Takes back a Decline, where that is possible. */
export function Reopen({ request: { id, reopenable } }: { request: AccessRequest }): ReactNode {
  const reopen = useChange('POST /api/v1/requests/{id}/reopen', { toastError: true });
  if (!reopenable) return null;
  return (
    <Button small busy={reopen.isPending} onClick={() => reopen.mutate({ id })}>
      Take it back
    </Button>
  );
}
