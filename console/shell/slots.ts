import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Operation } from '../../src/client/client.ts';
import type { Agent } from '../../src/contract/api/agents.ts';
import type { Site } from '../../src/contract/api/sites.ts';

export const NAVIGATION_GROUPS = ['Access', 'Automation', 'Settings'] as const;

/** The default export of `pages/NAME/page.tsx`. */
export interface Page {
  /** The page is only for those whose role opens this. */
  needs?: Operation;
  routes: PageRoute[];
  navigation?: NavigationEntry;
}

export interface PageRoute {
  /** A wouter pattern such as `/sites/:id`. The component reads it with `useParams`. */
  path: string;
  /** `lazy(() => import('./list.tsx'))`, so that it loads when it is first shown. */
  component: ComponentType;
  /** Shown without signing in, and without the sidebar. */
  public?: true;
  /** Shown without the sidebar. */
  bare?: true;
}

export interface NavigationEntry {
  label: string;
  path: string;
  icon: LucideIcon;
  group: (typeof NAVIGATION_GROUPS)[number];
  order: number;
  /** Shown after the label, such as a `Count` of things that wait. */
  badge?: ComponentType;
}

export interface Section<Props = object> {
  order: number;
  component: ComponentType<Props>;
}

/** The default export of `pages/NAME/X.site-section.tsx`. */
export type SiteSection = Section<{ site: Site }>;

/** The default export of `pages/NAME/X.agent-section.tsx`. */
export type AgentSection = Section<{ agent: Agent }>;

/** The default export of `pages/NAME/X.activity-section.tsx`. */
export type ActivitySection = Section;

/** The default export of `pages/NAME/X.account-menu.tsx`, shown at the foot of the sidebar. */
export type AccountMenu = Section;

export interface ConnectProps {
  site: Site;
  /** Closes the dialog. */
  onDone(): void;
}

/** The default export of `pages/NAME/X.connect-way.tsx`: one choice in the Connect dialog. */
export interface ConnectWay extends Section<ConnectProps> {
  label: string;
  /** One sentence on when to choose it. */
  description: string;
  icon: LucideIcon;
  /** Needs a dialog as wide as the window. */
  wide?: true;
}

/** What `import.meta.glob` found for a slot, by `order`, each with its file as `key`. */
export function inOrder<Entry extends { order: number }>(found: Record<string, Entry>): (Entry & { key: string })[] {
  return Object.entries(found)
    .map(([key, entry]) => ({ ...entry, key }))
    .sort((a, b) => a.order - b.order);
}
