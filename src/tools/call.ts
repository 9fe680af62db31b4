import { z } from 'zod';
import type { Named } from '../contract/api/route.ts';
import { type ErrorCode, KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { parseInput } from '../contract/parse.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import { type Lease, LeaseRefusal, recordRefusal } from '../core/lease/lease.ts';
import { untilAborted } from '../core/timers.ts';
import { TOOLS } from './list.ts';
import { withMaskNote } from './mask-note.ts';
import { runInput } from './offer.ts';
import type { Run } from './runs/run.ts';
import { type Tool, type Toolbox, type ToolContext, ToolFailure, type ToolOutput, waitsOn } from './tool.ts';

export interface ToolCall {
  name: string;
  input: unknown;
  signal: AbortSignal;
}

const RunLabel = z.object(runInput);

/** Refusals that can only come after the lease was given, because they concern where the page went or what it showed. */
const LATE_REFUSALS = new Set<ErrorCode>([
  'outside_boundary',
  'redirect_outside_boundary',
  'path_not_granted',
  'read_only_grant',
  'action_link',
  'private_address',
  'blocked_address',
  'https_required',
  'scheme_not_allowed',
  'credentials_in_url',
  'login_required',
  'challenged',
]);

/** A call from outside. It joins its token's run. */
export async function callAsBearer(
  toolbox: Toolbox,
  bearer: Bearer,
  agent: Named,
  call: ToolCall,
): Promise<ToolOutput> {
  findTool(call.name);
  const { run: label = null } = parseInput(RunLabel, withoutNulls(call.input), 'arguments');
  return callTool(toolbox, await toolbox.runs.join(bearer, agent, label), call);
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
  const input = parseInput(tool.input, withoutNulls(call.input), `arguments of ${tool.name}`);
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
  const outcomes = (): string[] => writes.takeOutcomes().map(mask);
  const work = async (signal: AbortSignal): Promise<ToolOutput> => {
    run.mask.beginCall(signal);
    await writes.untilSent();
    const result = await tool.call(input, { ...toolbox, run, signal, lease });
    // A cursor holds a number, which may be a password too.
    const text = result.next ? result.text.split(result.next).map(mask).join(result.next) : mask(result.text);
    // A mail is masked without a lease, and so without being counted.
    const hasMasked = leases.length === 0 || run.mask.hasMaskedDuring(signal);
    return { ...result, text: [...outcomes(), hasMasked ? withMaskNote(text) : text].join('\n') };
  };
  try {
    return await run.busyWith(() => withinDeadline(call.signal, work));
  } catch (error) {
    if (!(error instanceof KeyporterError)) throw maskedFault(error, (text) => run.mask.secrets(text, leases));
    const site = leases.at(-1)?.site;
    const siteId = error instanceof LeaseRefusal ? error.siteId : site?.id;
    const message = mask(error.message);
    const about = { siteId, ...waitsOn(error), ...(error instanceof ToolFailure && error.about) };
    const closedHost = error.closedHost && mask(error.closedHost);
    const refusal = new ToolFailure(error.code, [...outcomes(), message].join('\n'), about, closedHost);
    if (site && LATE_REFUSALS.has(error.code)) {
      const detail = run.mask.kept(message.split('. ', 1)[0] ?? '', leases);
      await recordRefusal(engines.db, run.caller, { action: tool.name, site, refusal, detail });
    }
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

/** Models in strict mode send null for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (Array.isArray(input)) return input.map((item) => (Array.isArray(item) ? item : withoutNulls(item)));
  if (typeof input !== 'object' || input === null) return input ?? {};
  const given = Object.entries(input).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([key, value]) => [key, key === 'steps' ? withoutNulls(value) : value]));
}

async function withinDeadline<T>(cancelled: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const [ended, timeUp] = [new AbortController(), new AbortController()];
  const cancel = (): void => ended.abort();
  const detail = `The call took over ${LIMITS.toolCallMs / 1000} s. Check its effect before repeating it.`;
  const timer = setTimeout(() => timeUp.abort(new KeyporterError('site_timeout', detail)), LIMITS.toolCallMs);
  for (const signal of [cancelled, timeUp.signal]) signal.addEventListener('abort', cancel);
  return untilAborted(timeUp.signal, () => work(ended.signal)).finally(() => {
    clearTimeout(timer);
    cancelled.removeEventListener('abort', cancel);
  });
}

/** An unexpected fault is logged further up, so it must not carry a page's words or a cause unmasked. */
function maskedFault(error: unknown, mask: (text: string) => string): Error {
  const { message = String(error), stack = '', code } = error as NodeJS.ErrnoException;
  return Object.assign(new Error(mask(message)), { stack: mask(stack), code });
}
