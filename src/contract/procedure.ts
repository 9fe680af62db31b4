import { z } from 'zod';
import { ACTIONS, stepSchema } from './steps.ts';

export const PROCEDURE_LIMITS = { steps: 100, parameters: 20, perSite: 100, textLength: 100_000 } as const;

export const ProcedureName = z
  .string()
  .trim()
  .regex(/^[\p{L}\d][\p{L}\d_. -]{0,59}$/u, 'must be up to 60 letters, digits, spaces, dots, hyphens or underscores');
export const ParameterName = z.string().regex(/^[a-z_][\w-]{0,39}$/i, 'must be one word, such as order_id');
export const Description = z.string().trim().max(500);

/** Models and YAML leave a number unquoted. */
const asText = (value: string | number): unknown => (typeof value === 'number' ? String(value) : value);

export const Value = z.preprocess(asText, z.string().max(PROCEDURE_LIMITS.textLength));

const Words = z.preprocess(asText, z.string().max(2000));

const Cell = z.strictObject({ column: Words.optional(), text: Words });
export type Cell = z.output<typeof Cell>;

export const Target = z
  .strictObject({
    role: z.string().max(50).describe('As a snapshot gives it; `link` for a link, and `text` for what is no control'),
    name: Words.optional(),
    column: Words.optional().describe('In place of a name that differs from row to row'),
    row: z.array(Cell).max(10).optional().describe('What its row, list item or card says'),
    under: Words.optional().describe('The heading of its part of the page'),
  })
  .refine(({ name, column, row }) => name !== undefined || (column !== undefined && row), 'needs a name');
export type Target = z.output<typeof Target>;

export const Sending = z.strictObject({
  request: z
    .string()
    .regex(/^[A-Z]+ \S*\/\S*(?: .*)?$/, 'must be like "POST /orders/{id}/refund"')
    .max(2000),
  with: z.record(z.string(), Words).optional().describe('Fields that it must have'),
  answer: z.int().min(100).max(399).optional().describe('An answer of another class fails the step'),
  times: z.int().min(1).max(100).optional().describe('At most; once unless given'),
  optional: z.boolean().optional(),
});
export type Sending = z.output<typeof Sending>;

const Page = z.string().max(2000).describe('Its path. `{id}` stands for any one segment');
/** These go by a tab's number. */
const TAB_ACTIONS = ['tab', 'open_tab', 'close_tab'] as const;

export const ProcedureStep = stepSchema
  .pick({ modifiers: true, gone: true })
  .extend({
    action: z.enum(['open', ...z.enum(ACTIONS).exclude([...TAB_ACTIONS]).options]),
    page: Page.optional(),
    target: Target.optional(),
    to: Target.optional().describe('Where a drag ends'),
    text: Value.optional(),
    old: Value.optional(),
    sends: z.array(Sending).max(20).optional().describe('Any other write of the step is stopped'),
    says: z
      .array(Words)
      .max(10)
      .optional()
      .describe('A box for successes, or one of these, must follow. `…` stands for any text'),
    despite: z.array(Words).max(10).optional().describe('Alerts that follow its writes even when they work'),
  })
  .strict();
export type ProcedureStep = z.output<typeof ProcedureStep>;

export function concernsTabs(action: string): boolean {
  return (TAB_ACTIONS as readonly string[]).includes(action);
}

export const planFields = {
  parameters: z.array(ParameterName).max(PROCEDURE_LIMITS.parameters).default([]),
  steps: z.array(ProcedureStep).min(1).max(PROCEDURE_LIMITS.steps),
  ends: z
    .strictObject({
      page: Page.optional(),
      shows: z.array(Words).max(10).optional().describe('One of these must have appeared. A number stands for any'),
    })
    .optional(),
};

/** What a procedure does. In its texts, `{{name}}` stands for a parameter. */
export type Plan = z.output<z.ZodObject<typeof planFields>>;
