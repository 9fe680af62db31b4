import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/authorize', component: lazy(() => import('./consent.tsx')), bare: true }],
} satisfies Page;
