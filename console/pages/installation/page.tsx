import { Server } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/installation', component: lazy(() => import('./installation.tsx')) }],
  navigation: {
    label: 'Installation',
    path: '/installation',
    icon: Server,
    group: 'Settings',
    order: 90,
    who: 'owner',
  },
} satisfies Page;
