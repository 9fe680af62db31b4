import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import { type ComponentType, createContext, type ReactNode, use } from 'react';
import { useLocation } from 'wouter';
import type { KeyporterError } from '../../src/client/client.ts';
import { adviceOn, PLACES, type Trouble, troubleOf, withoutCommands } from './advice.ts';
import type { Tone } from './badge.tsx';
import { ButtonLink } from './button.tsx';
import { Faults } from './faults.tsx';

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
    <div
      ref={tone === 'neutral' ? undefined : revealInDialog}
      className="notice"
      data-tone={tone}
      role={tone === 'danger' ? 'alert' : 'status'}
    >
      <Icon aria-hidden />
      <div className="grow">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {action && <div className="row">{action}</div>}
    </div>
  );
}

/** In a long form, a notice would otherwise appear out of sight. A neutral one is no news. */
function revealInDialog(notice: HTMLElement | null): void {
  if (notice?.closest('dialog')) notice.scrollIntoView({ block: 'nearest' });
}

/** The site and the agent that a failure is about, if known. Its button then leads to their own pages. */
interface About {
  siteId?: string | undefined;
  agentId?: string | undefined;
}

/** A failure, or nothing without one. */
export function ErrorNote({
  error,
  action,
  ...about
}: { error: Error | null | undefined; action?: ReactNode } & About): ReactNode {
  if (!error) return null;
  const { closedHost, faults } = error as Partial<KeyporterError>;
  return (
    <Notice tone="danger" action={action}>
      {faults ? <Faults faults={faults} /> : <Refusal {...troubleOf(error)} closedHost={closedHost} {...about} />}
    </Notice>
  );
}

/** What offers to open a private host. The shell gives it to the installation's owner. */
export const HostOpener = createContext<ComponentType<{ host: string }> | undefined>(undefined);

/**
 * Why something failed, what to do about it in the console, and a button for that. It goes inside a `Notice`.
 *
 * @example <Notice tone="danger"><Refusal {...run.problem} agentId={run.agent.id} /></Notice>
 */
export function Refusal({
  code,
  detail,
  closedHost,
  siteId,
  agentId,
}: Trouble & About & { closedHost?: string | undefined }): ReactNode {
  const Opener = use(HostOpener);
  const [path] = useLocation();
  const { text, place } = adviceOn({ code, detail });
  const id = { '/sites': siteId, '/agents': agentId }[place as string];
  const href = id ? `${place}/${id}` : place;
  return (
    <>
      <WithCode text={text} />
      {Opener && closedHost && <Opener key={closedHost} host={closedHost} />}
      {place && href && !path.startsWith(href) && (
        <div className="next-step">
          <ButtonLink small href={href}>
            {id ? `Open the ${place === '/sites' ? 'site' : 'agent'}` : PLACES[place]}
          </ButtonLink>
        </div>
      )}
    </>
  );
}

/** A message of the gateway that comes without a code. With one, use `Refusal`. */
export function Sentence({ text }: { text: string }): ReactNode {
  return <WithCode text={withoutCommands(text)} />;
}

/** Text with what it puts in backticks set as code. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
