import { Drama } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [
    { path: '/personas', component: lazy(() => import('./list.tsx')) },
    { path: '/personas/:id', component: lazy(() => import('./persona.tsx')) },
  ],
  navigation: { label: 'Personas', path: '/personas', icon: Drama, group: 'Automation', order: 60 },
} satisfies Page;
