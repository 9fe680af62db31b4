import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startTestGateway, type TestGateway } from './gateway.ts';

/** One gateway for a whole test file. Its members are there once the tests run. */
export function useGateway(...options: Parameters<typeof startTestGateway>): TestGateway {
  const gateway = {} as TestGateway;
  beforeAll(async () => void Object.assign(gateway, await startTestGateway(...options)));
  afterAll(() => gateway.close());
  return gateway;
}

/** Starts something for the current test alone. */
export async function using<T extends { close(): unknown }>(starting: Promise<T>): Promise<T> {
  const started = await starting;
  onTestFinished(async () => void (await started.close()));
  return started;
}

/** The error code that a call is refused with. */
export function codeOf(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => 'not refused',
    (error) => error.code ?? String(error),
  );
}
