import { Activity } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/activity', component: lazy(() => import('./activity.tsx')) }],
  navigation: { label: 'Activity', path: '/activity', icon: Activity, group: 'Access', order: 30 },
} satisfies Page;
