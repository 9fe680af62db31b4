import type { ReactNode } from 'react';
import { useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import type { Destroyer } from '../../ui/impact.tsx';
import { toast } from '../../ui/toast.tsx';

interface Props {
  name: string;
  /** Gives what to tell the person when it worked. */
  check(): Promise<string>;
  dialog(close: () => void): ReactNode;
  /** What deleting it does. */
  effect: string;
  remove: Destroyer;
}

export function RowActions({ name, check, dialog, effect, remove }: Props): ReactNode {
  const checking = useTask(check, { toastError: true, onSuccess: (text) => toast(text) });
  const ask = (): void =>
    confirm({ title: `Delete ${name}?`, body: effect, action: 'Delete', danger: true, ...remove });
  return (
    <>
      <Button small busy={checking.isPending} onClick={() => checking.mutate()}>
        Check
      </Button>
      <DialogButton small dialog={dialog}>
        Replace
      </DialogButton>
      <Button small onClick={ask}>
        Delete
      </Button>
    </>
  );
}
