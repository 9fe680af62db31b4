import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMay } from '../api/may.ts';
import { ButtonLink } from '../ui/button.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import type { Page, PageRoute } from './slots.ts';

/** A page's routes. Someone who follows a link to one that their role does not open is told so. */
export function routesOf({ needs, routes, navigation }: Page): PageRoute[] {
  if (!needs) return routes;
  return routes.map((route) => ({
    ...route,
    component: function Permitted() {
      return useMay()(needs) ? <route.component /> : <NotPermitted title={navigation?.label ?? 'Not for you'} />;
    },
  }));
}

function NotPermitted({ title }: { title: string }): ReactNode {
  return (
    <>
      <PageHeader title={title} />
      <EmptyState
        icon={Lock}
        title="Your role does not open this page"
        action={<ButtonLink href="/members">See whom to ask</ButtonLink>}
      >
        An admin or the installation's owner can make the change for you.
      </EmptyState>
    </>
  );
}
