import { once } from 'node:events';
import { connect } from 'node:net';
import { afterAll, onTestFinished } from 'vitest';
import { KeyporterError } from '../../src/contract/errors.ts';
import { EMPTY_SESSION } from '../../src/contract/session.ts';
import type { RequestJudge } from '../../src/contract/traffic.ts';
import type { Dial } from '../../src/core/net/dialer.ts';
import type { Frame } from '../../src/engines/chromium/frame.ts';
import { BrowserPool, type PoolOptions, type SiteRules } from '../../src/engines/chromium/pool.ts';

type Listening = { port: number };

/** Reaches these test servers under any host name, such as `shop.test`, and nothing else. */
export function dialOnly(servers: Listening[]): Dial {
  return async ({ host, port }) => {
    if (!servers.some((server) => server.port === port)) {
      throw new KeyporterError('private_address', `${host}:${port} is not one of this test's servers.`);
    }
    const socket = connect({ host: '127.0.0.1', port, noDelay: true });
    await once(socket, 'connect');
    return socket;
  };
}

/** Refuses every request to any other server. */
export function judgeOnly(servers: Listening[]): RequestJudge {
  return ({ url }) =>
    servers.some((server) => String(server.port) === url.port)
      ? undefined
      : new KeyporterError('outside_boundary', `${url.origin} is outside this site.`);
}

/**
 * One Chromium for a test file. Call it at the top of the file; `open` inside a test.
 *
 * @example
 * const browsers = useBrowsers();
 * test('…', async () => { const browser = await browsers.open([site]); await browser.tab.goto(site.url); });
 */
export function useBrowsers(options?: PoolOptions) {
  const pool = new BrowserPool(options);
  afterAll(() => pool.close());
  return {
    pool,
    /** A browser that reaches only `servers`, and closes when the test ends. */
    async open(servers: Listening[], rules: Partial<SiteRules> = {}) {
      const defaults = { state: EMPTY_SESSION, judge: judgeOnly(servers), dial: dialOnly(servers) };
      const browser = await pool.open({ ...defaults, ...rules });
      onTestFinished(() => browser.close());
      return browser;
    },
  };
}

/** Runs an expression as the page's own script would, and returns its value. */
export async function evaluate(frame: Frame, expression: string) {
  const { result, exceptionDetails } = await frame.session.send('Runtime.evaluate', {
    expression,
    uniqueContextId: frame.worlds.page?.uniqueId,
    awaitPromise: true,
    returnByValue: true,
    userGesture: true,
  });
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
  return result.value;
}
