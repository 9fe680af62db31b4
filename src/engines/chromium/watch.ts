import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { ProtocolError } from './cdp.ts';
import { PageGoneError, unlessFails } from './failures.ts';
import type { Frame } from './frame.ts';
import type { Watch, WatchReport } from './page/watch.ts';
import watchSource from './page/watch.ts?script';
import { WAIT_LIMIT_MS } from './wait-limits.ts';

/** The name that `page/watch.ts` goes by in a page. It is random, so that it marks no visitor as Keyporter. */
export const WATCH_NAME = `_${randomBytes(6).toString('hex')}`;
export const WATCH_SCRIPT = `(${watchSource}).install('${WATCH_NAME}')`;

/** Lets a frame that has used all of its time still say so. */
const LATE_ANSWER_MS = 200;

const reportSchema: z.ZodType<WatchReport> = z.union([
  z.object({ type: z.literal('download') }),
  z.object({
    type: z.literal('passkey'),
    id: z.number(),
    question: z.union([
      z.object({ method: z.literal('available') }),
      z.object({ method: z.enum(['get', 'create']), isConditional: z.boolean(), options: z.unknown() }),
      z.object({ method: z.enum(['abort', 'unknown']), credentialId: z.string().optional() }),
    ]),
  }),
  z.object({ type: z.literal('leaving'), sessionStorage: z.array(z.object({ name: z.string(), value: z.string() })) }),
]);

/** A report comes from the page's own world, so it may be anything. */
export function parseReport(payload: string): WatchReport | undefined {
  try {
    return reportSchema.parse(JSON.parse(payload));
  } catch {
    return undefined;
  }
}

/** An embedded frame that hangs or has crashed in its own process does not hold up the page around it. */
export function askWatch<Question extends keyof Watch>(
  frame: Frame,
  question: Question,
  ...args: Parameters<Watch[Question]>
): Promise<unknown> {
  const answer = evaluateWatch(frame, watchCall(question, ...args));
  return frame.parent ? unlessFails(answer, WAIT_LIMIT_MS.frame + LATE_ANSWER_MS) : answer;
}

/** The expression that asks the watch of a page's own world. */
export function watchCall<Question extends keyof Watch>(
  question: Question,
  ...args: Parameters<Watch[Question]>
): string {
  return `globalThis[Symbol.for('${WATCH_NAME}')].${question}(...${JSON.stringify(args)})`;
}

async function evaluateWatch({ session, worlds }: Frame, expression: string): Promise<unknown> {
  if (!worlds.page) return undefined;
  try {
    const { result, exceptionDetails } = await session.send('Runtime.evaluate', {
      expression,
      uniqueContextId: worlds.page.uniqueId,
      awaitPromise: true,
      returnByValue: true,
      silent: true,
    });
    // A page that has broken what the watch relies on is not known to be quiet.
    return exceptionDetails ? false : result.value;
  } catch (error) {
    if (error instanceof ProtocolError || error instanceof PageGoneError) return undefined;
    throw error;
  }
}
