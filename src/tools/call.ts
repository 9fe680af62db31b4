import type { Named } from '../contract/api/route.ts';
import { KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import type { Lease } from '../core/lease/lease.ts';
import { markUsed } from '../core/sites/change.ts';
import { untilAborted } from '../engines/until-aborted.ts';
import { parseArguments, runLabelIn } from './arguments.ts';
import { withFittingImage } from './fit-image.ts';
import { TOOLS } from './list.ts';
import { withMaskNote } from './mask-note.ts';
import { recordFailure } from './record-failure.ts';
import { Reply } from './runs/replies.ts';
import type { Run } from './runs/run.ts';
import { progressInWords } from './show-page.ts';
import { failureOf, type Tool, type Toolbox, type ToolContext, ToolFailure, type ToolOutput } from './tool.ts';

export interface ToolCall {
  name: string;
  input: unknown;
  signal: AbortSignal;
  /** The most that its caller takes in one result, if that is less than `max_tokens` may ask for. */
  mostTokens?: number | undefined;
  /** Its caller is a program, which gets images as they are. */
  takesAnyImage?: boolean;
}

/** A call from outside. It joins its token's run. */
export async function callAsBearer(
  toolbox: Toolbox,
  bearer: Bearer,
  agent: Named,
  call: ToolCall,
): Promise<ToolOutput> {
  findTool(call.name);
  return callTool(toolbox, await toolbox.runs.join(bearer, agent, runLabelIn(call.input)), call);
}

/** Every tool call passes here, and is recorded however it ends. */
export function callTool(toolbox: Toolbox, run: Run, call: ToolCall): Promise<ToolOutput> {
  const leases: Lease[] = [];
  const keptInput = TOOLS.find(({ name }) => name === call.name)?.keptInput;
  const input = keptInput && call.input instanceof Object ? keptInput(call.input) : call.input;
  return toolbox.record(run, { ...call, input, leases }, () => callMasked(toolbox, run, call, leases));
}

/** The one place where a result or an error leaves (promise 1). It adds the call's leases to `leases`. */
async function callMasked(toolbox: Toolbox, run: Run, call: ToolCall, leases: Lease[]): Promise<ToolOutput> {
  const { engines, pages } = toolbox;
  const tool = findTool(call.name);
  const input = parseArguments(tool.input, call.input, `arguments of ${tool.name}`);
  if (call.mostTokens && typeof input.max_tokens === 'number')
    input.max_tokens = Math.min(input.max_tokens, call.mostTokens);
  const mask = (text: string): string => run.mask.result(text, leases);
  const lease: ToolContext['lease'] = async (request) => {
    const isSecret = request.secretUrl || run.mask.secretUrls.has(request.url ?? '');
    // The URLs of a run with an account of its own may hold its details, which are never written in clear.
    const secretUrl = isSecret || run.account !== undefined;
    const given = await engines.lease(run.caller, { ...request, secretUrl, action: tool.name });
    if (isSecret) run.mask.secretUrls.add(given.url.href);
    if (run.account) given.redactor.add(run.account.password, 'password');
    const finding = { site: given.site, redactor: given.redactor };
    const redactor = run.mask.redactorFor(given, engines.nodeId, (link) => pages.links.keep(run, link, finding));
    const ofRun = { ...given, redactor };
    leases.push(ofRun);
    return ofRun;
  };
  const { writes } = run.browsers.memory;
  writes.keptOut = run.mask;
  writes.busyWith = (waiting) => run.busyWith(waiting);
  const reply = new Reply({ ...call, input, writesBy: tool.writesBy }, run.options.tokenId !== null);
  const work = async (signal: AbortSignal): Promise<ToolOutput> => {
    run.mask.beginCall(signal);
    await writes.untilSent();
    // A call may have waited for its turn, and takes its lease only then.
    const leaseIfWanted: typeof lease = (request) => (signal.aborted ? Promise.reject(signal.reason) : lease(request));
    const carryOut = (): Promise<ToolOutput> => tool.call(input, { ...toolbox, run, signal, lease: leaseIfWanted });
    const made = await run.replies.watch(reply, carryOut, progressOf);
    const result = call.takesAnyImage ? made : await withFittingImage(engines.browsers, made);
    // A cursor holds a number, which may be a password too.
    const text = result.next ? result.text.split(result.next).map(mask).join(result.next) : mask(result.text);
    // A mail is masked without a lease, and so without being counted.
    const hasMasked = leases.length === 0 || run.mask.hasMaskedDuring(signal);
    return { ...result, text: hasMasked ? withMaskNote(text) : text };
  };
  const withNews = (text: string): string => [...run.replies.tell(reply).map(mask), text].join('\n');
  try {
    const result = await run.busyWith(() => withinDeadline(reply, work));
    const used = new Map(leases.map(({ site }) => [site.id, site]));
    for (const { error } of result.failures ?? []) used.delete(error.about.siteId ?? '');
    for (const site of used.values())
      await markUsed(engines.db, site).catch((err) => engines.log.warn({ err }, 'use not noted'));
    return { ...result, text: withNews(result.text) };
  } catch (error) {
    if (!(error instanceof KeyporterError)) throw maskedFault(error, (text) => run.mask.secrets(text, leases));
    const { about } = failureOf(error, leases.at(-1)?.site.id);
    const closedHost = error.closedHost && mask(error.closedHost);
    const refusal = new ToolFailure(error.code, withNews(mask(error.message)), about, closedHost);
    if (!about.isAudited) await recordFailure(engines.db, run, tool.name, leases, error);
    throw refusal;
  }
}

function findTool(name: string): Tool {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (tool) return tool;
  throw new KeyporterError(
    'not_found',
    `There is no such tool. Use one of: ${TOOLS.map((known) => known.name).join(', ')}.`,
  );
}

function progressOf(error: unknown): string {
  return error instanceof ToolFailure && error.about.done ? progressInWords(error.about.done) : '';
}

/** The work is told to stop when its caller gives up or its time is over. Only in the first case is it waited for. */
async function withinDeadline<T>(reply: Reply, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const [ended, timeUp] = [new AbortController(), new AbortController()];
  const givenUp = reply.call.signal;
  const cancel = (): void => ended.abort(new KeyporterError('call_cancelled', 'The call was cancelled.'));
  const timer = setTimeout(() => {
    const detail = `The call took over ${LIMITS.toolCallMs / 1000} s, and was stopped. Check its effect before repeating it.`;
    reply.lose();
    for (const controller of [ended, timeUp]) controller.abort(new KeyporterError('site_timeout', detail));
  }, LIMITS.toolCallMs);
  if (givenUp.aborted) cancel();
  givenUp.addEventListener('abort', cancel);
  return untilAborted(timeUp.signal, () => work(ended.signal)).finally(() => {
    clearTimeout(timer);
    givenUp.removeEventListener('abort', cancel);
    reply.end();
  });
}

/** An unexpected fault is logged further up, so it must not carry a page's words or a cause unmasked. */
function maskedFault(error: unknown, mask: (text: string) => string): Error {
  const { message = String(error), stack = '', code } = error as NodeJS.ErrnoException;
  return Object.assign(new Error(mask(message)), { stack: mask(stack), code });
}
