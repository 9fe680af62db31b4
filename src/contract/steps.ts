import { z } from 'zod';

/** More than a long form needs. A longer plan should look at the page in between. */
const MAX_STEPS = 100;

export const ACTIONS = [
  'click',
  'dblclick',
  'type',
  'select',
  'check',
  'uncheck',
  'press',
  'hover',
  'scroll',
  'drag',
  'upload',
  'wait',
  'back',
  'tab',
  'close_tab',
  'accept',
  'dismiss',
] as const;

/** One thing that an agent does in a page. The descriptions are part of every prompt, so they are terse. */
export const stepSchema = z.object({
  action: z.enum(ACTIONS),
  ref: z.string().optional().describe('A ref (e12) or an exact visible name'),
  text: z
    .string()
    .optional()
    .describe(
      'type: new value; select: option, one per line; press: key (Control+A); scroll: up|down|top|bottom; ' +
        'drag: target ref; upload: download handle; wait: text; tab: number; accept (a dialog): reply',
    ),
});

export const stepsSchema = z.array(stepSchema).min(1).max(MAX_STEPS);

export type Step = z.infer<typeof stepSchema>;
export type Action = Step['action'];
