import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

/** The first cell of a row: a link to the thing, with its icon or its initial, and a line below. */
export function Subject({
  href,
  name,
  detail,
  icon: Icon,
}: {
  href: string;
  name: string;
  detail?: string | undefined;
  icon?: LucideIcon;
}): ReactNode {
  return (
    <div className="subject">
      <span className="tile" aria-hidden>
        {Icon ? <Icon /> : [...name][0]?.toUpperCase()}
      </span>
      <div className="grow">
        <Link href={href}>{name}</Link>
        {detail && detail !== name && <p className="hint">{detail}</p>}
      </div>
    </div>
  );
}
