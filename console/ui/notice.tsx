import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import { type ComponentType, createContext, type ReactNode, use } from 'react';
import { KeyporterError } from '../../src/client/client.ts';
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
      <Refusal detail={error.message} closedHost={error instanceof KeyporterError ? error.closedHost : undefined} />
    </Notice>
  );
}

/** What offers to open a private host. The shell gives it to the installation's owner. */
export const HostOpener = createContext<ComponentType<{ host: string }> | undefined>(undefined);

/** Why the gateway refused, with the offer to open a private host if that is why. */
export function Refusal({ detail, closedHost }: { detail: string; closedHost?: string | undefined }): ReactNode {
  const Opener = use(HostOpener);
  return (
    <>
      <Sentence text={detail} />
      {Opener && closedHost && <Opener key={closedHost} host={closedHost} />}
    </>
  );
}

/** A message of the gateway, with what it puts in backticks set as code. */
export function Sentence({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
