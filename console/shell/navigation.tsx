import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useMay } from '../api/may.ts';
import { pages } from './pages.ts';
import { NAVIGATION_GROUPS, type NavigationEntry } from './slots.ts';

export function Navigation(): ReactNode {
  const may = useMay();
  const open = pages.filter(({ needs }) => !needs || may(needs));
  const visible = open.flatMap((page) => page.navigation ?? []).sort((a, b) => a.order - b.order);
  return (
    <nav aria-label="Main">
      {NAVIGATION_GROUPS.map((name) => (
        <Group key={name} name={name} entries={visible.filter(({ group }) => group === name)} />
      ))}
    </nav>
  );
}

function Group({ name, entries }: { name: string; entries: NavigationEntry[] }): ReactNode {
  const [path] = useLocation();
  if (entries.length === 0) return null;
  return (
    <div>
      <p className="nav-group">{name}</p>
      <ul aria-label={name}>
        {entries.map((entry) => (
          <li key={entry.path}>
            <Link
              href={entry.path}
              className="nav-link"
              aria-current={`${path}/`.startsWith(`${entry.path}/`) ? 'page' : undefined}
            >
              <entry.icon aria-hidden />
              <span className="grow">{entry.label}</span>
              {entry.badge && <entry.badge />}
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
