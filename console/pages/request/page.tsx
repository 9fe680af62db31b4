import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [
    { path: '/requests/:id', component: lazy(() => import('./request.tsx')) },
    { path: '/write-kinds/:id', component: lazy(() => import('./kind.tsx')) },
  ],
} satisfies Page;
