import { z } from 'zod';
import { stepsSchema } from '../contract/steps.ts';
import type { Lease } from '../core/lease/lease.ts';
import { showPage } from './show-page.ts';
import { defineTool } from './tool.ts';

export const browserAct = defineTool({
  name: 'browser_act',
  description: 'Do steps in the open page, in order, and return what changed. Stops at the first that fails.',
  needs: 'browser',
  writesBy: 'steps',
  annotations: { readOnlyHint: false, destructiveHint: true },
  input: z.object({ steps: stepsSchema }),
  async call({ steps }, context) {
    const detail = steps.map(({ action }) => action).join(', ');
    const leasing = (site: string | undefined, url?: string): Promise<Lease> =>
      context.lease(url === undefined ? { site, detail } : context.pages.locate(context, { url, site }));
    const shown = await context.run.browsers.act(leasing, steps, context.signal);
    return showPage(context, shown);
  },
});
