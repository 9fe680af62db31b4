import type { SiteSection } from '../../shell/slots.ts';
import { Warnings } from './warnings.tsx';

export default { order: 5, component: ({ site }) => <Warnings warnings={site.warnings} /> } satisfies SiteSection;
