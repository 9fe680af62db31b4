import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from './button.tsx';

/**
 * A button that opens a dialog.
 *
 * @example <DialogButton dialog={(close) => <EditSite site={site} onClose={close} />}>Edit</DialogButton>
 */
export function DialogButton({
  dialog,
  ...button
}: { dialog(close: () => void): ReactNode } & ComponentProps<typeof Button>): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}
