import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';

interface Props {
  label: string;
  text: string;
  expiresAt: string | null;
  onClose(): void;
}

/** The end of a dialog that made a link or a key, of which the gateway keeps only a hash. */
export function ShownOnce({ label, text, expiresAt, onClose }: Props): ReactNode {
  return (
    <>
      <CopyBlock label={label} text={text} />
      <p className="muted">
        Copy it now: it is not shown again, and anyone who has it can use it. It expires{' '}
        <RelativeTime time={expiresAt} never="never" />.
      </p>
      <div className="form-actions">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </>
  );
}
