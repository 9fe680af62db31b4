import { KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Lease } from '../core/lease/lease.ts';
import { newBlocks, withoutRefs } from '../engines/procedures/news.ts';
import { Replay } from '../engines/procedures/replay.ts';
import type { Values } from '../engines/procedures/templates.ts';
import type { Shown } from '../engines/read/open-browser.ts';
import { partialPage } from '../engines/session/problems.ts';
import { ApprovalNeeded } from '../engines/session/run-writes.ts';
import { changesIn, isNone } from './fetching/changes.ts';
import { changeNotes } from './fetching/series-notes.ts';
import type { Paging } from './page-copies.ts';
import type { Run } from './runs/run.ts';
import { showPage } from './show-page.ts';
import type { KeptProcedure, ToolContext, ToolOutput } from './tool.ts';

/** A procedure that has stopped after a write, or at one that waits for a person. */
interface Unfinished {
  replay: Replay;
  held: ApprovalNeeded | undefined;
  /** The run's last step then. Any later one may have changed the page. */
  lastStep: unknown;
}

interface Call extends Pick<Paging, 'max_tokens'> {
  values: Values;
  origin: string;
  changes: boolean | undefined;
}

/** Enough for what a site says of a write. */
const NEWS_TOKENS = 400;
const GO_ON = 'Then call run_procedure again with the same arguments, which goes on after it.';

/** By call. */
const unfinished = new WeakMap<Run, Map<string, Unfinished>>();

/** Runs a procedure, or goes on with it after a person has answered its write. No write is sent a second time. */
export async function runOnce(
  context: ToolContext,
  procedure: KeptProcedure,
  { values, origin, changes, max_tokens }: Call,
): Promise<ToolOutput> {
  const { run, signal } = context;
  const { id, version, siteId, plan, name } = procedure;
  const call = JSON.stringify([id, version, Object.entries(values).sort()]);
  const earlier = takeUnfinished(run, call);
  const replay = earlier ?? new Replay(plan, values, origin);
  const lease = await context.lease(earlier ? { site: siteId, detail: name } : { site: siteId, url: replay.address });
  replay.isGranted = procedure.isGranted;
  const shown = await run.browsers.replay(lease, replay, earlier !== undefined, signal).catch((error: unknown) => {
    noteUnfinished(run, call, replay, error);
    throw error;
  });
  if (!shown.error) {
    // "2 steps" would read as "2-step", beside which words of four letters are masked as an authenticator's key.
    const verdict = `Done: ${name}, with every step.${shown.sent === 'writes' ? '' : ' It sent no write.'}`;
    const done = {
      ...shown,
      notes: [verdict, ...replay.shortfalls.map((note) => lease.redactor.url(note)), ...shown.notes],
    };
    if (changes && !shown.isPartial) return showChanges(context, lease, call, done);
    if (hasSent(replay)) return showNews(context, replay, done);
    // Compared, what is missing would be called gone.
    const page = changes ? { ...shown, done: undefined, error: partialPage() } : done;
    return { ...showPage(context, page, { max_tokens }), isPartial: shown.isPartial };
  }
  noteUnfinished(run, call, replay, shown.error);
  return showPage(context, { ...shown, done: undefined, error: explain(procedure, replay, shown.error) });
}

function noteUnfinished(run: Run, call: string, replay: Replay, error: unknown): void {
  const held = error instanceof ApprovalNeeded && error.request.kind !== 'confirm' ? error : undefined;
  if (!held && !hasSent(replay)) return;
  const calls = unfinished.get(run) ?? new Map<string, Unfinished>();
  unfinished.set(run, calls.set(call, { replay, held, lastStep: run.browsers.memory.trail.steps.at(-1) }));
}

/** Gives the replay to go on with, and refuses a call that would begin it again. */
function takeUnfinished(run: Run, call: string): Replay | undefined {
  const earlier = unfinished.get(run)?.get(call);
  if (!earlier) return undefined;
  const { replay, held, lastStep } = earlier;
  const states = replay.fates.map(({ state }) => state);
  if (held && states.includes('waiting')) throw new ApprovalNeeded(`${held.message} ${GO_ON}`, held.request);
  unfinished.get(run)?.delete(call);
  if (held && states.includes('unsent'))
    throw new KeyporterError(
      'request_declined',
      `The write of ${replay.stepInWords} was not allowed, so the procedure has ended.`,
    );
  if (held && run.browsers.trailEnd && lastStep === run.browsers.memory.trail.steps.at(-1)) return replay;
  throw new KeyporterError(
    'already_sent',
    'This procedure stopped after it had sent a write, so it was not run again. Check the site, and call once more if that is wanted.',
  );
}

function hasSent({ fates }: Replay): boolean {
  return fates.some(({ state }) => state === 'sent');
}

function explain({ name }: KeptProcedure, replay: Replay, error: KeyporterError): KeyporterError {
  const lead = `${name} stopped at ${replay.stepInWords}. ${error.message}`;
  if (error instanceof ApprovalNeeded) return new ApprovalNeeded(`${lead} ${GO_ON}`, error.request);
  const next = hasSent(replay)
    ? 'A write has been sent, so do not run it again. Check the page, and finish with browser_act.'
    : 'It sent no write. You can go on from this page with browser_act.';
  const code = error.code === 'action_failed' || error.code === 'stale_ref' ? 'procedure_stopped' : error.code;
  return new KeyporterError(code, `${lead} ${next}`);
}

/** After a write, the page is of interest only for what it says of that. */
function showNews(context: ToolContext, replay: Replay, shown: Shown): ToolOutput {
  if (!replay.beforeWrite) return showPage(context, shown);
  const blocks = newBlocks(replay.beforeWrite.blocks, shown.blocks);
  return { ...showPage(context, { ...shown, blocks, whole: false }, { max_tokens: NEWS_TOKENS }), isReceipt: true };
}

async function showChanges(context: ToolContext, lease: Lease, call: string, shown: Shown): Promise<ToolOutput> {
  const changes = await changesIn(context, [lease], call, withoutRefs(shown.blocks));
  const notes = [...shown.notes, ...changeNotes([{ changes }])];
  const paging = { max_tokens: LIMITS.maxTokens };
  const result = showPage(context, { ...shown, notes, blocks: changes.blocks }, paging, changes.remember);
  if (!result.next || changes.whole === 'first') await changes.remember();
  return { ...result, shows: 'change', isUnchanged: isNone(changes) };
}
