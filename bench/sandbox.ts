import { once } from 'node:events';
import { register } from 'node:module';
import { connect, type Socket } from 'node:net';
import { KeyporterError } from '../src/contract/errors.ts';
import { EMPTY_SESSION } from '../src/contract/session.ts';
import type { SiteBrowser } from '../src/engines/chromium/site-browser.ts';
import { serve } from '../test/support/http.ts';

register('../build/script-hooks.ts', import.meta.url);
const { BrowserPool } = await import('../src/engines/chromium/pool.ts');

export interface OneSite {
  browser: SiteBrowser;
  url: URL;
  close(): Promise<unknown>;
}

/** One site on loopback, in a browser that can reach nothing else. */
export async function openOneSite(handle: Parameters<typeof serve>[0]): Promise<OneSite> {
  const server = await serve(handle);
  const url = new URL(server.url);
  const dial = async (): Promise<Socket> => {
    const socket = connect(server.port, '127.0.0.1');
    return once(socket, 'connect').then(() => socket);
  };
  const pool = new BrowserPool();
  const browser = await pool.open({
    state: EMPTY_SESSION,
    judge: (request) => (request.url.origin === url.origin ? undefined : new KeyporterError('outside_boundary', 'No.')),
    dial,
  });
  return { browser, url, close: () => Promise.all([pool.close(), server.close()]) };
}
