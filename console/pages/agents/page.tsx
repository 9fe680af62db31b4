import { Bot } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [
    { path: '/agents', component: lazy(() => import('./list.tsx')) },
    { path: '/agents/:id', component: lazy(() => import('./agent.tsx')) },
  ],
  navigation: { label: 'Agents', path: '/agents', icon: Bot, group: 'Access', order: 20 },
} satisfies Page;
