import { Play } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/runs', component: lazy(() => import('./list.tsx')) }],
  navigation: { label: 'Runs', path: '/runs', icon: Play, group: 'Automation', order: 40 },
} satisfies Page;
