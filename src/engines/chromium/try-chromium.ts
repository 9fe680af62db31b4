import { LIMITS } from '../../contract/limits.ts';
import { ChromiumProcess } from './chromium-process.ts';
import { findChromiums } from './find-chromium.ts';
import { chromiumFlags, PREFERENCES } from './flags.ts';

/** Starts the first of these that works, as a gateway would, and says which that is. For when no gateway runs. */
export async function tryChromium(candidates: string[] = findChromiums()): Promise<string> {
  const options = { candidates, timeoutMs: LIMITS.responseMs, flags: chromiumFlags, preferences: PREFERENCES };
  const chromium = await ChromiumProcess.start(options);
  return chromium.describe().finally(() => chromium.close());
}
