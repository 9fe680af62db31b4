import { z } from 'zod';
import { pagingInput } from './page-copies.ts';
import { showPage } from './show-page.ts';
import { defineTool } from './tool.ts';

export const browserOpen = defineTool({
  name: 'browser_open',
  description: "Open a page in a signed-in browser and return a snapshot. An element's ref (e12) follows its name.",
  needs: 'browser',
  writesBy: 'opening',
  annotations: { readOnlyHint: true },
  input: z.object({ url: z.string(), site: z.string().optional(), find: pagingInput.find }),
  async call({ find, ...address }, context) {
    const shown = await context.run.browsers.open(() => context.lease(context.pages.locate(context, address)), find);
    return showPage(context, shown, { find });
  },
});
