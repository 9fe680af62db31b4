import { z } from 'zod';
import type { ToolResult } from '../../contract/api/tools.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { type Step, stepSchema } from '../../contract/steps.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { PASSWORD_PLACEHOLDER } from '../../engines/view/password.ts';
import { browserAct } from '../../tools/browser-act.ts';
import { runProcedure } from '../../tools/run-procedure.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { SentCall, ToolOutput } from '../../tools/tool.ts';
import type { Picture } from './records.ts';
import type { Transcripts } from './transcripts.ts';

const SentStep = stepSchema.extend({ ref: z.string().nullish(), text: z.string().nullish() });
const SentSteps = z.object({ steps: z.array(SentStep) });
const BareSteps = z.object({ steps: z.array(SentStep.pick({ action: true, ref: true })) });
const ProcedureCall = z.object({ name: z.string().max(100) });
const TYPING = new Set<string>(['type', 'append', 'replace', 'keys']);
const UNREADABLE = '[not kept: the arguments could not be read]';
const CUT_SHORT = 'The run stopped while this call was under way. It may have been carried out, in whole or in part.';

/** Makes a tool call, the gateway's own or any other, and adds it to the run's transcript. */
export async function recordCall(
  transcripts: Transcripts,
  run: Run,
  sent: SentCall,
  call: () => Promise<ToolOutput>,
): Promise<ToolOutput> {
  const { name, leases = [] } = sent;
  const started = performance.now();
  let isRecorded = false;
  const record = ({ text, image }: ToolResult, error: string | null): void => {
    if (isRecorded) return;
    isRecorded = true;
    const ms = Math.round(performance.now() - started);
    const step = { kind: 'tool', tool: name, arguments: keptArguments(run, sent), text, error, ms } as const;
    // A picture would wait for the call.
    const takePicture = stop?.aborted ? undefined : pictureTaker(run, leases.at(-1), image);
    transcripts.add(run, step, { leases, takePicture });
  };
  // A built-in run that is stopped ends without waiting for its call.
  const stop = run.options.builtIn ? sent.signal : undefined;
  const cutShort = (): void =>
    record({ text: CUT_SHORT }, stop?.reason instanceof KeyporterError ? stop.reason.code : 'call_cancelled');
  stop?.addEventListener('abort', cutShort);
  try {
    if (run.options.builtIn && (name === browserAct.name || name === runProcedure.name))
      await recordBeginning(transcripts, run, sent);
    const result = await call();
    record(result, null);
    return result;
  } catch (error) {
    if (error instanceof KeyporterError) record({ text: error.message }, error.code);
    else record({ text: "The call failed unexpectedly. The gateway's log has the cause." }, 'internal');
    throw error;
  } finally {
    stop?.removeEventListener('abort', cutShort);
  }
}

/** Steps are in the store before they reach a site. Their texts are left out, as any may turn out to be a password. */
async function recordBeginning(transcripts: Transcripts, run: Run, { name, input }: SentCall): Promise<void> {
  const steps = BareSteps.safeParse(input).data?.steps;
  const text = steps
    ? steps.map(({ action, ref }) => (ref ? `${action} ${ref}` : action)).join(', ')
    : ProcedureCall.safeParse(input).data?.name;
  if (!text) return;
  transcripts.add(run, { kind: 'begun', tool: name, text });
  await transcripts.flush(run.id);
}

/**
 * A built-in run is pictured after each call in its browser, while its model thinks. An outside agent's next call would
 * have to wait for that, so it is pictured only when it asks. A picture without a lease is not ours, and not masked.
 */
function pictureTaker(
  run: Run,
  lease: Lease | undefined,
  image: Picture | undefined,
): (() => Promise<Picture>) | undefined {
  const mask = run.mask;
  if (!lease || !(image || run.options.builtIn) || !run.browsers.wasUsedUnder(lease)) return undefined;
  if (image && !mask.hidesMoreThanLeases) return async () => image;
  return async () => {
    const { mimeType, bytes } = await run.browsers.picture(lease, (text) => mask.spans(text));
    return { mimeType, data: Buffer.from(bytes).toString('base64') };
  };
}

/** Each text is masked by itself, so that what is left is still JSON. */
function keptArguments(run: Run, { name, input = {}, leases }: SentCall): string {
  const mask = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? run.mask.kept(value, leases) : value;
  try {
    return JSON.stringify(name === browserAct.name ? withoutPasswords(run, input) : input, mask);
  } catch {
    // Steps of another shape may hold a password anywhere, and other arguments may be nested too deeply to write.
    return UNREADABLE;
  }
}

/** Typed text is kept only if it went into an ordinary field. Single keys could spell a password anywhere. */
function withoutPasswords(run: Run, input: unknown): object {
  const isKept = (action: Step['action'], text: string): boolean => {
    if (action === 'press') return !/^(?:Shift\+)?(?:.|Key[A-Z]|Digit\d)$/iu.test(text);
    return !TYPING.has(action) || text === PASSWORD_PLACEHOLDER || run.browsers.memory.typed.isPlain(text);
  };
  const { steps } = SentSteps.parse(input);
  return {
    steps: steps.map((step) => (!step.text || isKept(step.action, step.text) ? step : { ...step, text: MASK })),
  };
}
