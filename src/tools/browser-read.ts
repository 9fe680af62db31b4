import { z } from 'zod';
import { pagingInput } from './page-copies.ts';
import { showPage } from './show-page.ts';
import { defineTool } from './tool.ts';

export const browserRead = defineTool({
  name: 'browser_read',
  description: 'Return the snapshot of the open page, searched or paged.',
  needs: 'browser',
  annotations: { readOnlyHint: true },
  input: z.object(pagingInput),
  async call(input, context) {
    if (input.cursor)
      return { ...(await context.pages.rest(context, input.cursor, input.max_tokens)), shows: 'change' };
    const shown = await context.run.browsers.use(
      (site) => context.lease({ site }),
      (browser) => browser.read(input.find),
    );
    return showPage(context, shown, input);
  },
});
