import type { ReactNode } from 'react';
import type { WriteKind } from '../../../src/contract/api/requests.ts';
import { useChange } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';

interface Props {
  kind: WriteKind;
  /** It stands in a row beside others, and not as a page's main button. */
  small?: boolean;
}

export function mayBeMarked({ standing, example }: WriteKind): boolean {
  return standing === 'stopped' && !example.isOfAccount;
}

export function MarkAsRead({ kind: { id, kind }, small }: Props): ReactNode {
  const mark = useChange('POST /api/v1/write-kinds/{id}/mark', { done: 'Marked as a read', toastError: true });
  return (
    <Button
      small={small}
      variant={small ? 'secondary' : 'primary'}
      busy={mark.isPending}
      title={kind}
      onClick={() => mark.mutate({ id })}
    >
      Mark as a read
    </Button>
  );
}

export function TakeBack({ kind: { id, kind }, small, onDone }: Props & { onDone?(): void }): ReactNode {
  const remove = useChange('DELETE /api/v1/write-kinds/{id}', {
    done: 'Taken back',
    toastError: true,
    onSuccess: onDone,
  });
  return (
    <Button small={small} busy={remove.isPending} title={kind} onClick={() => remove.mutate({ id })}>
      Take back
    </Button>
  );
}
