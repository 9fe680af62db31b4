import { Radio } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  needs: 'GET /api/v1/channels',
  routes: [
    { path: '/channels', component: lazy(() => import('./list.tsx')) },
    { path: '/channels/:id', component: lazy(() => import('./channel.tsx')) },
  ],
  navigation: { label: 'Channels', path: '/channels', icon: Radio, group: 'Automation', order: 55 },
} satisfies Page;
