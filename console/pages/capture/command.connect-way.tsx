import { SquareTerminal } from 'lucide-react';
import { lazy } from 'react';
import type { ConnectWay } from '../../shell/slots.ts';

export default {
  order: 40,
  label: 'Run a command',
  description: 'A command opens a throwaway Chrome window for you to sign in.',
  icon: SquareTerminal,
  component: lazy(() => import('./command.tsx')),
} satisfies ConnectWay;
