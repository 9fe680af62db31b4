import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/sign-in', component: lazy(() => import('./sign-in.tsx')), public: true }],
} satisfies Page;
