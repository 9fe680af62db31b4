import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { WatchReport } from './page/watch.ts';
import watchSource from './page/watch.ts?script';

/** The name that `page/watch.ts` goes by in a page. It is random, so that it marks no visitor as Keyporter. */
export const WATCH_NAME = `_${randomBytes(6).toString('hex')}`;
export const WATCH_SCRIPT = `(${watchSource}).install('${WATCH_NAME}')`;

const reportSchema: z.ZodType<WatchReport> = z.union([
  z.object({ type: z.enum(['passkey', 'download']) }),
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
