import type { ReactNode } from 'react';

interface Props {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding around the content, for a table or a list. */
  flush?: boolean;
  children?: ReactNode;
}

export function Card({ title, description, actions, flush, children }: Props): ReactNode {
  return (
    <section className="card" aria-label={title}>
      {title && (
        <div className="card-header">
          <div className="grow">
            <h2>{title}</h2>
            {description && <p className="muted">{description}</p>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
      )}
      {children && <div className={flush ? 'card-flush' : 'card-body stack'}>{children}</div>}
    </section>
  );
}

/** Labelled values. One that is `undefined`, `null` or `false` is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const shown = Object.entries(facts).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl className="facts">
      {shown.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
