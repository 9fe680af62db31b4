import { Globe } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/sites', component: lazy(() => import('./list.tsx')) }],
  navigation: { label: 'Website access', path: '/sites', icon: Globe, group: 'Access', order: 10 },
} satisfies Page;
