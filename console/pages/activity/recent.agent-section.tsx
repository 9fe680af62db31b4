import type { AgentSection } from '../../shell/slots.ts';
import { RecentActivity } from './recent.tsx';

export default {
  order: 90,
  component: ({ agent }) => <RecentActivity of="agent" id={agent.id} />,
} satisfies AgentSection;
