import { z } from 'zod';
import { component, type Routes } from './route.ts';

export const ToolResult = component('ToolResult', {
  text: z.string(),
  next: z.string().optional().describe('The cursor for the rest'),
  image: z.object({ mimeType: z.string(), data: z.string().describe('Base64') }).optional(),
});
export type ToolResult = z.output<typeof ToolResult>;

/** A tool as MCP lists it. */
export const ToolListing = component('ToolListing', {
  name: z.string(),
  description: z.string(),
  inputSchema: z.looseObject({ type: z.literal('object') }),
  annotations: z.object({
    readOnlyHint: z.boolean(),
    destructiveHint: z.boolean().optional(),
    openWorldHint: z.boolean().optional(),
  }),
});
export type ToolListing = z.output<typeof ToolListing>;

const ToolArguments = z.record(z.string(), z.unknown());

export const toolRoutes = {
  'GET /api/v1/tools': {
    summary: 'List the tools',
    who: 'agent',
    reply: z.array(ToolListing),
  },
  'POST /api/v1/tools/{tool}': { summary: 'Call a tool', who: 'agent', body: ToolArguments, reply: ToolResult },
  'POST /api/v1/agents/{id}/tools/{tool}': {
    summary: 'Call a tool exactly as an agent would, acting for the caller',
    who: 'member',
    body: ToolArguments,
    reply: ToolResult,
  },
} satisfies Routes;
