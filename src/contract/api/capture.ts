import { z } from 'zod';
import type { Routes } from './route.ts';

export const Extension = z
  .object({
    id: z.string().describe('The id that Chrome gives it'),
    origin: z.string().describe('The only origin that it talks to'),
  })
  .meta({ id: 'Extension' });
export type Extension = z.output<typeof Extension>;

export const captureRoutes = {
  'GET /extension.zip': {
    summary: "The Chrome extension, built for this gateway's origin",
    who: 'anyone',
    reply: 'raw',
  },
  'GET /api/v1/extension': { summary: 'Describe the Chrome extension', who: 'member', reply: Extension },
} satisfies Routes;
