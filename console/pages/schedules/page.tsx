import { CalendarClock } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [
    { path: '/schedules', component: lazy(() => import('./list.tsx')) },
    { path: '/schedules/:id', component: lazy(() => import('./schedule.tsx')) },
  ],
  navigation: { label: 'Schedules', path: '/schedules', icon: CalendarClock, group: 'Automation', order: 45 },
} satisfies Page;
