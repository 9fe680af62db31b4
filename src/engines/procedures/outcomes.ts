// What a recording shows of how its writes end when they work.
import type { ProcedureStep } from '../../contract/procedure.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { addedLine, markedConfirmations } from './confirmations.ts';
import { alarmsIn, newTexts, ownNews } from './news.ts';
import { sendingOf } from './routes.ts';
import { generalised, type Values } from './templates.ts';
import { ENTERING, type Footstep, type Trail } from './trail.ts';

const SIGNS = { most: 5, longest: 100 };
const MOST_SAID = 10;
const LONGEST_SAID = 500;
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
      return sending && at > 0 && !write.isParting
        ? { sending, isEntry, lateMs: write.lateMs ?? Number.POSITIVE_INFINITY }
        : [];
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

/** What the page said after a step's writes, which worked: what confirmed them, and what looked like a refusal. */
export function saidAfter(trail: Trail, footstep: Footstep, values: Values): Pick<ProcedureStep, 'says' | 'despite'> {
  if (footstep.writes.length === 0 || footstep.step.action === 'open') return {};
  // A person closes an alert by a step of its own, and the page cannot be seen before that.
  const from = trail.steps.slice(trail.steps.indexOf(footstep));
  const last = from.find((_, at) => from[at + 1]?.step.action !== 'accept' || from[at + 1]?.writes.length);
  const [before, after] = [footstep.before, last?.after ?? trail.latest];
  const some = (texts: string[]): string[] => [...new Set(texts)].slice(0, MOST_SAID);
  const own = footstep.writes.filter(({ isAside }) => !isAside);
  const marked = own.length > 0 ? markedConfirmations(before, after, values) : [];
  // What a script adds after a write may be data that it looked up.
  const isReloaded = own.some(({ fate }) => (fate().status ?? 0) >= 300);
  const confirmations = marked.length === 0 && isReloaded ? addedLine(before, after, values) : marked;
  const says = some(
    confirmations.filter((text) => /\p{L}/u.test(text) && text.length <= LONGEST_SAID && !text.includes(MASK)),
  );
  const alarms = alarmsIn(before, after, Object.values(values));
  const despite = some(alarms.map(({ text }) => generalised(text.slice(0, LONGEST_SAID), values, 'i')));
  return { ...(says.length > 0 && { says }), ...(despite.length > 0 && { despite }) };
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
