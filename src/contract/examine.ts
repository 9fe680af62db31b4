import type { Finding } from './api/system.ts';

/** Says what it found, or throws what is wrong. */
export type Diagnosis = () => string | Promise<string>;

/** One check of `keyporter doctor`, on its own machine or in the gateway. */
export async function examine(name: string, check: Diagnosis): Promise<Finding> {
  try {
    return { name, ok: true, detail: await check() };
  } catch (error) {
    return { name, ok: false, detail: (error as Error).message };
  }
}
