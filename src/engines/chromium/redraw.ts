import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { PageScript } from './frame.ts';
import { pageScript } from './frame.ts';
import type { Redrawn } from './page/redraw.ts';
import source from './page/redraw.ts?script';
import type { BrowserPool } from './pool.ts';

const script: PageScript<typeof import('./page/redraw.ts')> = pageScript(source);

/**
 * Draws an image anew, within the limits on what a model is shown. A stranger made its bytes, so they are decoded in
 * Chromium's sandbox, in a blank context that can reach nothing, and not in the process that holds the keys.
 */
export async function redraw(pool: BrowserPool, base64: string): Promise<Redrawn | undefined> {
  const refusal = new KeyporterError('outside_boundary', 'An image loads nothing.');
  const context = await pool.context();
  try {
    const { tab } = await context.openWindow({ judge: () => refusal, dial: () => Promise.reject(refusal) });
    return await tab.mainFrame.call(script, 'redraw', base64, LIMITS.imageSide, LIMITS.imageBytes);
  } finally {
    await context.close();
  }
}
