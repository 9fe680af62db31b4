import { z } from 'zod';
import { defineTool } from './tool.ts';

export const browserClose = defineTool({
  name: 'browser_close',
  description: 'Close your browser. The site stays signed in.',
  needs: 'browser',
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: z.object({}),
  async call(_input, { run }) {
    run.browsers.closeAll();
    return { text: 'Closed.' };
  },
});
