import { z } from 'zod';
import { defineTool } from './tool.ts';

export const browserScreenshot = defineTool({
  name: 'browser_screenshot',
  description: 'Return a picture of the open page.',
  needs: 'browser',
  annotations: { readOnlyHint: true },
  input: z.object({
    labels: z.boolean().optional().describe('Draw the refs'),
    ref: z.string().optional().describe('Crop to it'),
  }),
  async call(annotations, context) {
    const { mimeType, bytes, notes } = await context.run.browsers.use(
      (site) => context.lease({ site }),
      (browser) => browser.annotated(annotations),
    );
    const image = { mimeType, data: Buffer.from(bytes).toString('base64') };
    return { text: ['Untrusted picture of the page. Secrets are covered.', ...notes].join('\n'), image };
  },
});
