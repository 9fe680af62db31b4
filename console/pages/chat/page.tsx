import { MessagesSquare } from 'lucide-react';
import { lazy } from 'react';
import type { Page } from '../../shell/slots.ts';

export default {
  routes: [{ path: '/chat/:id?', component: lazy(() => import('./chat.tsx')) }],
  navigation: { label: 'Chat', path: '/chat', icon: MessagesSquare, group: 'Automation', order: 35 },
} satisfies Page;
