import { Activity } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';
import { OpenCount } from '../request/open-count.tsx';

export default {
  routes: [{ path: '/activity', component: lazy(() => import('./activity.tsx')) }],
  navigation: { label: 'Activity', path: '/activity', icon: Activity, group: 'Access', order: 30, badge: OpenCount },
} satisfies Page;
