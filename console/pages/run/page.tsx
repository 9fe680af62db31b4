import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default { routes: [{ path: '/runs/:id', component: lazy(() => import('./run.tsx')) }] } satisfies Page;
