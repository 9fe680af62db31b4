import type { Finding } from '../contract/api/system.ts';
import type { Access } from '../core/core.ts';

/** Tries each thing that a signed-in read depends on. */
export function diagnose({ db, keyring, browsers }: Access): Promise<Finding[]> {
  return Promise.all([
    finding('database', async () => {
      const { count } = await db
        .selectFrom('sites')
        .select((eb) => eb.fn.countAll<number>().as('count'))
        .executeTakeFirstOrThrow();
      return `answers, with ${count} sites`;
    }),
    finding('vault', () => keyring.verify().then(() => 'the master key opens it')),
    finding('browser', () => browsers.warm().then(() => 'Chromium starts and opens a page')),
  ]);
}

function finding(name: string, attempt: () => Promise<string>): Promise<Finding> {
  return attempt().then(
    (detail) => ({ name, ok: true, detail }),
    (error: Error) => ({ name, ok: false, detail: error.message }),
  );
}
