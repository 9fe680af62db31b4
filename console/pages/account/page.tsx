import { UserRound } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/account', component: lazy(() => import('./account.tsx')) }],
  navigation: { label: 'Account', path: '/account', icon: UserRound, group: 'Settings', order: 80 },
} satisfies Page;
