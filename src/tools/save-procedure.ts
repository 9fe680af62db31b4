import { z } from 'zod';
import { KeyporterError } from '../contract/errors.ts';
import { Description, ParameterName, PROCEDURE_LIMITS, ProcedureName, Value } from '../contract/procedure.ts';
import { checkPlan } from '../engines/procedures/check-plan.ts';
import { planOf } from '../engines/procedures/plan.ts';
import { writesOf } from '../engines/procedures/writes.ts';
import { defineTool } from './tool.ts';

export const namedValues = z
  .record(ParameterName, Value)
  .refine((values) => Object.keys(values).length <= PROCEDURE_LIMITS.parameters, 'has too many')
  .optional();

export const saveProcedure = defineTool({
  name: 'save_procedure',
  description: 'Keep your steps since the last browser_open, once they have worked, to repeat with run_procedure.',
  needs: 'browser',
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  input: z.object({
    name: ProcedureName,
    description: Description.optional(),
    parameters: namedValues.describe('What will differ: each name with the value that you just used'),
  }),
  async call({ name, description = '', parameters = {} }, { run, lease: leasing, procedures }) {
    const { trail, typed } = run.browsers.memory;
    const url = run.browsers.trailEnd;
    if (!url)
      throw new KeyporterError(
        'browser_not_open',
        'No page is open. Call browser_open, do the task, and then save it.',
      );
    const lease = await leasing({ site: trail.siteId, detail: name });
    if (!run.caller.memberId || run.account)
      throw new KeyporterError('forbidden', "Only a member's own run can save a procedure. Go on without it.");
    if (run.mask.secretUrls.has(trail.steps[0]?.url ?? '')) trail.spoil("they begin at a message's link");
    const origin = new URL(lease.site.url).origin;
    const isSecret = (text: string): boolean => typed.isSecret(text) || run.mask.secrets(text, [lease]) !== text;
    const plan = planOf({ trail, origin, url, isSecret }, parameters);
    checkPlan(plan);
    // What is kept is given to other agents and to people.
    const mask = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? run.mask.secrets(value, [lease]) : value;
    const kept = JSON.parse(JSON.stringify({ name, description, plan }, mask));
    const waiting = await procedures.save(lease, kept);
    const writes = writesOf(kept.plan);
    const lines = [
      `Saved ${name}(${plan.parameters.join(', ')}) on ${lease.site.name}, with ${plan.steps.length} steps.`,
      writes.length > 0 ? `It sends ${writes.join(', ')} .` : 'It sends no write.',
      ...(waiting.length > 0 ? ["It has changed, so the grants that named it need the owner's yes again."] : []),
    ];
    return { text: lines.join(' ') };
  },
});
