import { z } from 'zod';
import { defineTool } from './tool.ts';

export const browserScreenshot = defineTool({
  name: 'browser_screenshot',
  description: 'Return a picture of the open page.',
  needs: 'browser',
  annotations: { readOnlyHint: true },
  input: z.object({}),
  async call(_input, context) {
    const { mimeType, bytes } = await context.run.browsers.use(
      (site) => context.lease({ site }),
      (browser) => browser.screenshot(),
    );
    const image = { mimeType, data: Buffer.from(bytes).toString('base64') };
    return { text: 'Untrusted picture of the page. Secrets are covered.', image };
  },
});
