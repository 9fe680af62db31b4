import { z } from 'zod';
import { defineTool } from './tool.ts';

export const getEmailAddress = defineTool({
  name: 'get_email_address',
  description: "This run's own e-mail address, to give to a site.",
  needs: 'site',
  annotations: { readOnlyHint: true },
  input: z.object({}),
  call: async (_input, { inboxOf, run }) => ({ text: (await inboxOf(run)).address }),
});
