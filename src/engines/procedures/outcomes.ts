// What a recording shows of how its writes end when they work.
import type { ProcedureStep } from '../../contract/procedure.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { alarmsIn, newTexts, ownNews } from './news.ts';
import { sendingOf } from './routes.ts';
import { generalised, type Values } from './templates.ts';
import { ENTERING, type Footstep, type Trail } from './trail.ts';

const SIGNS = { most: 5, longest: 100 };
const MOST_ALARMS = 10;
/** How long after its step a page may save a field, or send what could have been undone. A replay waits longer. */
const LATEST_MS = { entry: 5000, deed: 9000 };

/** A write that follows its step by a moment may be what the step is for. One that the page keeps sending is not. */
export function requireLateWrites(steps: ProcedureStep[], footsteps: Footstep[], values: Values): void {
  const all = steps.flatMap(({ sends = [] }) => sends);
  const hasEntries = footsteps.some(({ step }) => ENTERING.has(step.action));
  const late = footsteps.flatMap(({ step, writes }, at) =>
    writes.flatMap((write) => {
      const { request } = sendingOf(write, values);
      const sending = steps[at]?.sends?.find((each) => each.request === request);
      const isEntry = write.hasText && ENTERING.has(step.action);
      return sending && at > 0 ? { sending, isEntry, lateMs: write.lateMs ?? Number.POSITIVE_INFINITY } : [];
    }),
  );
  for (const { sending, isEntry, lateMs } of late) if (isEntry && lateMs <= LATEST_MS.entry) delete sending.optional;
  if (!all.every(({ optional }) => optional)) return;
  const deed = late.findLast(({ sending: { request, times }, lateMs }) => {
    const isOnce = !times && all.filter((each) => each.request === request).length === 1;
    return hasEntries || (isOnce && lateMs <= LATEST_MS.deed);
  });
  delete deed?.sending.optional;
}

/** What looked like a refusal after a step's writes, although they worked. */
export function alarmsOf(trail: Trail, footstep: Footstep, values: Values): string[] | undefined {
  if (footstep.writes.length === 0 || footstep.step.action === 'open') return undefined;
  const alarms = alarmsIn(footstep.before, footstep.after ?? trail.latest, Object.values(values));
  const texts = [...new Set(alarms.map(({ text }) => generalised(text, values, 'i')))];
  return texts.length > 0 ? texts.slice(0, MOST_ALARMS) : undefined;
}

/** A form that the site refuses often comes back at the same address, with the status of a success. */
export function signsOfSuccess(trail: Trail, steps: ProcedureStep[], page: string, values: Values): string[] {
  const at = steps.findLastIndex(({ action }) => action !== 'wait');
  const writes = steps[at]?.sends?.filter(({ optional }) => !optional) ?? [];
  if (writes.length === 0 || steps[at]?.page !== page || writes.some(({ answer = 0 }) => answer >= 300)) return [];
  const [own = [], all = []] = [ownNews, newTexts].map((newsOf) =>
    newsOf(trail.steps[at]?.before, trail.latest)
      .filter((text) => text.length <= SIGNS.longest && !text.includes(MASK))
      .map((text) => generalised(text, values, 'i')),
  );
  // A form that comes back has the values too, so words of the site's own say more.
  const isWorded = (text: string): boolean => /\p{L}{3}/u.test(text.replace(/\{\{.*?\}\}/g, ''));
  const best = [own.filter(isWorded), all.filter(isWorded), all.filter((text) => text.includes('{{'))];
  return [...new Set(best.find(({ length }) => length > 0))].slice(0, SIGNS.most);
}
