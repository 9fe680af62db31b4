import type { Pass } from '../closed-roots.ts';
import { type Drawn, listDrawn } from './cover.ts';
import { hasSuspects } from './embedded.ts';

export function drawn(): Pass<Drawn> {
  return { ...listDrawn(), hasSuspects: hasSuspects() };
}

export { annotate, marksOf, marksThrough, showWhole } from './annotating.ts';
export { cover, isCovered, uncover } from './cover.ts';
