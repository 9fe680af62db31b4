import { z } from 'zod';

/** More than a long form needs. A longer plan should look at the page in between. */
const MAX_STEPS = 100;

export const ACTIONS = [
  'click',
  'dblclick',
  'rightclick',
  'type',
  'append',
  'replace',
  'keys',
  'highlight',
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
  'open_tab',
  'tab',
  'close_tab',
  'accept',
  'dismiss',
] as const;

/** Not a tuple, whose JSON Schema some model providers refuse. */
const point = z.array(z.number()).length(2);

/** One thing that an agent does in a page. The descriptions are part of every prompt, so they are terse. */
export const stepSchema = z.object({
  action: z.enum(ACTIONS),
  ref: z.string().optional().describe('A ref (e12) or an exact visible name'),
  text: z
    .string()
    .optional()
    .describe(
      'type: whole new value; append: added at the end; replace: put for old; keys: typed at the caret; ' +
        'highlight: passage to select; select: option, one per line; press: key (Control+A); ' +
        'scroll: top|bottom, or up|down|left|right [pixels]; drag: target ref; upload: file handle; wait: text; open_tab: URL; ' +
        'tab: number; accept (a dialog): reply',
    ),
  old: z.string().optional().describe('replace: exact passage'),
  at: point.optional().describe('[x,y] in a screenshot, in place of ref'),
  to: point.optional().describe('drag: end point'),
  modifiers: z.array(z.enum(['Alt', 'Control', 'Meta', 'Shift'])).optional(),
  gone: z.boolean().optional().describe('wait: until text or ref is gone'),
});

export const stepsSchema = z.array(stepSchema).min(1).max(MAX_STEPS);

export type Step = z.infer<typeof stepSchema>;
export type Action = Step['action'];
