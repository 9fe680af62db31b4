import { z } from 'zod';
import { KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { type AddressRead, readAddress } from './fetching/read-address.ts';
import { leasedBy, type Paging, PRUNED, pagingInput } from './page-copies.ts';
import { defineTool, type ToolContext, type ToolOutput } from './tool.ts';

export const authenticatedFetch = defineTool({
  name: 'authenticated_fetch',
  description: 'Read pages or files of granted sites as Markdown, signed in. Far faster than the browser.',
  needs: 'site',
  annotations: { readOnlyHint: true },
  input: z.object({
    url: z.string().optional().describe('Or a path, on `site` or the last page read; or a file handle'),
    urls: z
      .array(z.string())
      .max(LIMITS.urlsPerCall)
      .optional()
      .describe(`Up to ${LIMITS.urlsPerCall} at once, in place of url`),
    site: z.string().optional().describe('Name or id, if several fit the URL'),
    mode: z.enum(['auto', 'article', 'full']).optional(),
    follow: z
      .number()
      .int()
      .min(1)
      .max(LIMITS.pagesPerCall)
      .optional()
      .describe('Read up to this many pages by their next link, joining tables'),
    sql: z
      .string()
      .max(LIMITS.sqlLength)
      .optional()
      .describe(
        'One SQLite SELECT over the tables or JSON lists t1, t2…, columns named by header. Amounts are numbers, dates ISO',
      ),
    changes: z.boolean().optional().describe('Only what differs from your last read with `changes`, in any run'),
    ...pagingInput,
  }),
  async call({ url, urls = [], follow = 1, ...input }, context) {
    if (input.cursor) return context.pages.rest(context, input.cursor, input.max_tokens);
    const all = [...new Set([url ?? [], urls].flat().filter(Boolean))];
    const [first] = all;
    if (!first) throw new KeyporterError('invalid_request', 'Give `url`, or `urls` for several pages.');
    if (all.length === 1 && follow === 1 && !input.sql && !input.changes)
      return show(context, await readAddress(context, { url: first, site: input.site }, input.mode), input);
    const { readMany } = await import('./fetching/read-many.ts');
    return readMany(context, { ...input, urls: all, follow });
  },
});

function show(context: ToolContext, page: AddressRead, paging: Paging): ToolOutput {
  const { url, reading, notes, lease } = page;
  if (!reading) return { text: notes.join('\n') };
  if (reading.kind === 'image') {
    const image = { mimeType: reading.mimeType, data: Buffer.from(reading.bytes).toString('base64') };
    return { text: [...notes, `Untrusted image from ${url}`].join('\n'), image };
  }
  const { title, blocks, pruned } = reading;
  const copy = { siteId: lease?.site.id, url, title, blocks, notes: pruned ? [...notes, PRUNED] : notes };
  return { ...context.pages.first(context, copy, paging, leasedBy(page)), isPartial: page.isPartial };
}
