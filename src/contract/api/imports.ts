import { z } from 'zod';
import { component, type Routes } from './route.ts';
import { ImportReport, LoginsReport } from './sites.ts';

export const Extension = component('Extension', {
  id: z.string().describe('The id that Chrome gives it'),
  origin: z.string().describe('The only origin that it talks to'),
});
export type Extension = z.output<typeof Extension>;

export const importRoutes = {
  'GET /extension.zip': {
    summary: "The Chrome extension, built for this gateway's origin",
    who: 'anyone',
    reply: 'raw',
  },
  'GET /api/v1/extension': { summary: 'Describe the Chrome extension', who: 'member', reply: Extension },
  'PUT /api/v1/sites/{id}/session': {
    summary: 'Import a session from an exported cookie or storage-state file, and try it',
    who: 'member',
    query: z.object({ url: z.string().optional().describe('A page that only a signed-in visitor sees') }),
    body: 'bytes',
    reply: ImportReport,
  },
  'POST /api/v1/login-imports': {
    summary: "List the logins in a password manager's CSV export, and store the picked ones",
    who: 'member',
    query: z.object({
      lines: z
        .string()
        .regex(/^\d+(,\d+)*$/)
        .optional()
        .describe('The lines to take, separated by commas'),
    }),
    body: 'bytes',
    reply: LoginsReport,
  },
} satisfies Routes;
