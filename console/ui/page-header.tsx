import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface Props {
  title: string;
  description?: ReactNode;
  /** Shown beside the title. */
  badge?: ReactNode;
  actions?: ReactNode;
  back?: { href: string; label: string };
}

/** The page's one `h1`, which also names the browser tab. */
export function PageHeader({ title, description, badge, actions, back }: Props): ReactNode {
  return (
    <div className="page-header">
      <title>{`${title} · Keyporter`}</title>
      <div className="grow">
        {back && (
          <Link href={back.href} className="back-link">
            <ChevronLeft aria-hidden />
            {back.label}
          </Link>
        )}
        <div className="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {description && <p className="muted">{description}</p>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
