import type { ReactNode } from 'react';
import { useChange } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';

/** Stands under a refusal of a private host. A form that was refused is sent again once the host is open. */
export function OpenHost({ host }: { host: string }): ReactNode {
  const open = useChange('POST /api/v1/private-hosts', { done: `${host} is open`, toastError: true });
  if (open.isSuccess) return <p className="next-step">{host} is open now. Try again.</p>;
  return (
    <div className="next-step row">
      <Button
        small
        busy={open.isPending}
        onClick={({ currentTarget: { form } }) =>
          open.mutate({ body: { host } }, { onSuccess: () => form?.requestSubmit() })
        }
      >
        Open {host}
      </Button>
      <span className="hint">For members of every workspace, until you close it.</span>
    </div>
  );
}
