import { Cpu } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  needs: 'PUT /api/v1/model-providers/{name}',
  routes: [{ path: '/models', component: lazy(() => import('./models.tsx')) }],
  navigation: { label: 'Models', path: '/models', icon: Cpu, group: 'Settings', order: 65 },
} satisfies Page;
