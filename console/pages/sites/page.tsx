import { Globe } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [
    { path: '/sites', component: lazy(() => import('./list.tsx')) },
    { path: '/sites/:id', component: lazy(() => import('./site.tsx')) },
  ],
  navigation: { label: 'Website access', path: '/sites', icon: Globe, group: 'Access', order: 10 },
} satisfies Page;
