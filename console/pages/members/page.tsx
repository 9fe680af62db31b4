import { Users } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/members', component: lazy(() => import('./list.tsx')) }],
  navigation: { label: 'Members', path: '/members', icon: Users, group: 'Settings', order: 70 },
} satisfies Page;
