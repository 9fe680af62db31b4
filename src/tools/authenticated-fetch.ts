import { z } from 'zod';
import { readPage } from '../engines/read/read-page.ts';
import { pagingInput } from './page-copies.ts';
import { defineTool } from './tool.ts';

export const authenticatedFetch = defineTool({
  name: 'authenticated_fetch',
  description: 'Read a page or file of a granted site as Markdown, signed in. Far faster than the browser.',
  needs: 'site',
  annotations: { readOnlyHint: true },
  input: z.object({
    url: z.string().describe('Or a path, on `site` or the last page read'),
    site: z.string().optional().describe('Name or id, if several fit the URL'),
    mode: z.enum(['auto', 'article', 'full']).optional(),
    ...pagingInput,
  }),
  async call(input, context) {
    if (input.cursor) return context.pages.rest(context, input.cursor, input.max_tokens);
    const lease = await context.lease(context.pages.locate(context, input));
    const { url, reading, notes = [] } = await readPage(context.engines, lease, input.mode ?? 'auto');
    if (reading.kind === 'image') {
      const image = { mimeType: reading.mimeType, data: Buffer.from(reading.bytes).toString('base64') };
      return { text: `Untrusted image from ${url}`, image };
    }
    const { title, blocks, pruned } = reading;
    if (pruned) notes.push('Main content only; mode "full" has the rest.');
    return context.pages.first(context, { siteId: lease.site.id, url, title, blocks, notes }, input, lease.url.href);
  },
});
