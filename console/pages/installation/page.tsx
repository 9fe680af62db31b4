import { Server } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  needs: 'GET /api/v1/workspaces',
  routes: [{ path: '/installation', component: lazy(() => import('./installation.tsx')) }],
  navigation: {
    label: 'Installation',
    path: '/installation',
    icon: Server,
    group: 'Settings',
    order: 90,
  },
} satisfies Page;
