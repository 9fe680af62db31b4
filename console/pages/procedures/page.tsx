import { ListChecks } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [
    { path: '/procedures', component: lazy(() => import('./list.tsx')) },
    { path: '/procedures/:id', component: lazy(() => import('./procedure.tsx')) },
  ],
  navigation: { label: 'Procedures', path: '/procedures', icon: ListChecks, group: 'Automation', order: 42 },
} satisfies Page;
