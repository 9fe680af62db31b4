import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge.tsx';

export const TONE_ICONS = {
  neutral: Info,
  info: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

interface Props {
  tone?: Tone;
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = 'info', title, action, children }: Props): ReactNode {
  const Icon = TONE_ICONS[tone];
  return (
    <div ref={revealInDialog} className="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon aria-hidden />
      <div className="grow">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {action && <div className="row">{action}</div>}
    </div>
  );
}

/** In a long form, a notice would otherwise appear out of sight. */
function revealInDialog(notice: HTMLElement | null): void {
  if (notice?.closest('dialog')) notice.scrollIntoView({ block: 'nearest' });
}

/** A failure, or nothing without one. The gateway's messages name the cause and the next step. */
export function ErrorNote({ error, action }: { error: Error | null | undefined; action?: ReactNode }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="danger" action={action}>
      <Sentence text={error.message} />
    </Notice>
  );
}

/** A message of the gateway, with what it puts in backticks set as code. */
export function Sentence({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
