import { EventEmitter } from 'node:events';
import { type Logger, pino } from 'pino';
import type { Access } from '../access/access.ts';
import { Pace } from '../access/pace.ts';
import { checkSessions } from '../access/session-checks.ts';
import { SessionSlots } from '../access/session-slot.ts';
import { BrowserPool } from '../browser/pool.ts';
import { type LocalGateway, localGatewayFile } from '../client/local-gateway.ts';
import type { Secret } from '../contract/secret.ts';
import { Dialer, type DialerOptions } from '../net/dialer.ts';
import { HttpClient } from '../net/http.ts';
import { PROVIDER_ORIGINS, type ProviderOrigins } from '../policy/password.ts';
import { Runs } from '../runs/runs.ts';
import { createApp } from '../server/app.ts';
import type { GatewayParts } from '../server/gateway-parts.ts';
import { PageCopies } from '../tools/page-copies.ts';
import { type Installation, openInstallation } from './installation.ts';
import { listen } from './listen.ts';
import { notifyOperator } from './notify.ts';
import { writePrivateFile } from './private-file.ts';
import type { Settings } from './settings.ts';

export interface Gateway {
  url: string;
  ownerToken: Secret;
  parts: GatewayParts;
  close(): Promise<void>;
}

/** The outside world, for a test to replace. No setting reaches these. */
export interface Surroundings extends Pick<DialerOptions, 'resolve' | 'connect'> {
  providers?: ProviderOrigins;
  responseMs?: number;
  log?: Logger;
}

/** Wires the parts together and starts serving. */
export async function startGateway(settings: Settings, surroundings: Surroundings = {}): Promise<Gateway> {
  const installation = await openInstallation(settings);
  const { db, ownerToken } = installation;
  /** Run last to first. */
  const closers: (() => unknown)[] = [() => db.destroy()];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const access = createAccess(settings, installation, surroundings);
    closers.push(
      () => access.http.close(),
      () => access.browsers.close(),
    );
    const runs = new Runs(access, settings);
    closers.push(() => runs.close());
    if (settings.webhook) closers.push(notifyOperator(access, settings.webhook));

    let publicUrl = settings.publicUrl;
    const parts: GatewayParts = { db, access, runs, pages: new PageCopies(), publicUrl: () => publicUrl as URL };
    const listener = await listen(createApp(parts), settings.host, settings.port);
    closers.push(listener.close);
    publicUrl ??= new URL(listener.url);
    access.dialer.ownPorts.add(listener.port);

    const stopping = new AbortController();
    closers.push(() => stopping.abort());
    if (settings.checkIntervalMs > 0) void checkSessions(access, settings.checkIntervalMs, stopping.signal);

    const local: LocalGateway = { url: listener.url, token: ownerToken.reveal() };
    writePrivateFile(localGatewayFile(settings.home), JSON.stringify(local));
    return { url: listener.url, ownerToken, parts, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function createAccess(settings: Settings, { db, keyring }: Installation, surroundings: Surroundings): Access {
  const { resolve, connect, responseMs, providers = PROVIDER_ORIGINS } = surroundings;
  const dialer = new Dialer({ openings: settings.openings, resolve, connect });
  return {
    db,
    keyring,
    dialer,
    providers,
    http: new HttpClient(dialer, responseMs),
    browsers: new BrowserPool({
      executablePath: settings.browser,
      maxBrowsers: settings.maxBrowsers,
      timeoutMs: responseMs,
    }),
    slots: new SessionSlots(db, keyring),
    pace: new Pace(dialer),
    events: new EventEmitter(),
    log: surroundings.log ?? pino({ level: settings.logLevel, base: undefined }, process.stderr),
  };
}
