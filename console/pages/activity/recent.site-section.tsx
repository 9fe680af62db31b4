import type { SiteSection } from '../../shell/slots.ts';
import { RecentActivity } from './recent.tsx';

export default { order: 90, component: ({ site }) => <RecentActivity of="site" id={site.id} /> } satisfies SiteSection;
