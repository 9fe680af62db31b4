import { MonitorPlay } from 'lucide-react';
import { lazy } from 'react';
import type { ConnectWay } from '../../shell/slots.ts';

export default {
  order: 25,
  label: 'Sign in here, by hand',
  description:
    "Use the gateway's own browser. For codes, CAPTCHAs, sites that tie a session to one device, and to add a passkey.",
  icon: MonitorPlay,
  wide: true,
  component: lazy(() => import('./connect.tsx')),
} satisfies ConnectWay;
