import type { Procedure } from '../../contract/api/procedures.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { findRow } from '../../core/store/database.ts';
import { nameKey, nameTaken } from '../../core/store/names.ts';
import { HandRecorder } from '../../engines/procedures/by-hand.ts';
import { planOf } from '../../engines/procedures/plan.ts';
import type { Values } from '../../engines/procedures/templates.ts';
import { arrive } from '../../engines/read/arrive.ts';
import { SitePage } from '../../engines/session/site-page.ts';
import { applyProcedure } from '../procedures/apply.ts';
import { LiveView } from './live-view.ts';
import type { LiveParts } from './live-views.ts';

/** A view in the session's own browser. Its writes are sent and audited, but none to the account itself. */
export async function openRecording(
  parts: LiveParts,
  member: Member,
  site: SiteRecord,
  url?: string,
): Promise<LiveView> {
  const lease = await parts.lease(callerOf(member), { action: 'procedure.record', site: site.id, url });
  // Pictures are not masked, so only someone who may know the account's secrets sees them (promise 1).
  if (lease.signedIn && (lease.login?.storedBy ?? site.creatorId) !== member.id)
    throw new KeyporterError('forbidden', `Only the member whose login ${site.name} uses can record there. Ask them.`);
  const page = await SitePage.open(parts, lease, 'run');
  const recorder = new HandRecorder(page);
  try {
    await arrive(parts, page, lease.url, () => page.capture());
  } catch (error) {
    await page.close();
    throw error;
  }
  page.gate.run.script = { isGranted: true, expects: () => true, note: (write) => recorder.trail.noteWrite(write) };
  recorder.trail.begin(lease);
  recorder.trail.endStep();
  const view = Object.assign(new LiveView(page, lease), { recorder });
  await parts.live.add(parts, view);
  return view;
}

export async function saveRecording(
  parts: LiveParts,
  member: Member,
  view: LiveView,
  { name, description = '', parameters = {} }: { name: string; description?: string; parameters?: Values },
): Promise<Procedure> {
  const { recorder, site, page } = view;
  if (!recorder || !view.isForProcedure)
    throw new KeyporterError('conflict', 'This live view is for signing in. Open one that records.');
  if (await findRow(parts.db, 'procedures', { siteId: site.id, nameKey: nameKey(name) }))
    throw nameTaken('procedure', name);
  const plan = await view.work(async () => {
    const url = await recorder.finish();
    await page.capture();
    const { trail, secretSteps } = recorder;
    const isSecret = (text: string): boolean =>
      page.lease.redactor.text(text) !== text ||
      trail.steps.some(({ step }) => step.text === text && secretSteps.has(step));
    return planOf({ trail, origin: new URL(site.url).origin, url, isSecret }, parameters);
  });
  const procedure = await applyProcedure(parts.procedures, member, { name, site: site.id, description, ...plan });
  await parts.live.end(view);
  return procedure;
}
