import { type AnyAppName, type App, bringUp } from '../test/apps/app.ts';

/** What is measured on a real application, which is left up or down as it was found. One that fails is skipped. */
export async function withApp<Result>(name: AnyAppName, measure: (app: App) => Promise<Result[]>): Promise<Result[]> {
  const app = await bringUp(name).catch((error: Error) => {
    console.log(
      `Skipped ${name}, which could not be installed or started: ${error.message.trim().split('\n').at(-1)}\n`,
    );
  });
  try {
    return app ? await measure(app) : [];
  } finally {
    await app?.close();
  }
}
