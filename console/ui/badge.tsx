import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'neutral' | 'info' | 'success' | 'warning' | 'danger';

export function Badge({
  tone = 'neutral',
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

/** A number of things that wait for a person, or nothing for none. `label` says what they are. */
export function Count({ value, label }: { value: number | undefined; label: string }): ReactNode {
  if (!value) return null;
  return (
    <Badge tone="warning">
      {value}
      <span className="visually-hidden"> {label}</span>
    </Badge>
  );
}
