import { Puzzle } from 'lucide-react';
import { lazy } from 'react';
import type { ConnectWay } from '../../shell/slots.ts';

export default {
  order: 20,
  label: 'Use the Chrome extension',
  description: 'Sign in as usual in this browser, with a passkey or your password manager, and hand the session over.',
  icon: Puzzle,
  component: lazy(() => import('./extension.tsx')),
} satisfies ConnectWay;
