import { type App, type AppName, bringUp, type DrawnAppName, takeDown } from '../test/apps/app.ts';
import type { Row } from './measure.ts';

/** The rows measured on a real application, which is left up or down as it was found. One that fails is skipped. */
export async function withApp(name: AppName | DrawnAppName, measure: (app: App) => Promise<Row[]>): Promise<Row[]> {
  const app = await bringUp(name).catch((error: Error) => {
    console.log(
      `Skipped ${name}, which could not be installed or started: ${error.message.trim().split('\n').at(-1)}\n`,
    );
  });
  try {
    return app ? await measure(app) : [];
  } finally {
    if (!app?.wasUp) await takeDown(name);
  }
}
