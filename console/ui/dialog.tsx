import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { Button } from './button.tsx';

interface Props {
  title: string;
  description?: ReactNode;
  size?: 'small' | 'medium' | 'large' | 'full';
  onClose(): void;
  children: ReactNode;
}

/**
 * A modal dialog, open for as long as it is rendered. The focus starts in its first field and returns afterwards.
 *
 * @example {adding && <Dialog title="Add an agent" onClose={() => setAdding(false)}>…</Dialog>}
 */
export function Dialog({ title, description, size = 'medium', onClose, children }: Props): ReactNode {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    const opener = document.activeElement as HTMLElement | null;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('.dialog-body :is(input, textarea, select, button)')?.focus();
    // React would put the focus back where it was before this commit, so this waits until it is over.
    return () => queueMicrotask(() => void (document.activeElement === document.body && opener?.focus()));
  }, []);
  return (
    <dialog
      ref={ref}
      className="dialog"
      data-size={size}
      aria-labelledby={id}
      onClose={(event) => event.target === ref.current && onClose()}
    >
      <div className="dialog-header">
        <div className="grow">
          <h2 id={id}>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        <Button variant="quiet" small icon={X} aria-label="Close" onClick={onClose} />
      </div>
      <div className="dialog-body stack">{children}</div>
    </dialog>
  );
}
