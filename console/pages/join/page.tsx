import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/join', component: lazy(() => import('./join.tsx')), public: true }],
} satisfies Page;
