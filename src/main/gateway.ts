import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type LocalGateway, localGatewayFile } from '../client/local-gateway.ts';
import { PROVIDER_ORIGINS } from '../contract/providers.ts';
import type { Secret } from '../contract/secret.ts';
import { VERSION } from '../contract/version.ts';
import { createCore } from '../core/core.ts';
import type { KeyedStore } from '../core/keys/keyring.ts';
import { Dialer, type DialerOptions } from '../core/net/dialer.ts';
import { HttpClient } from '../core/net/http.ts';
import type { ProviderOrigins } from '../core/policy/password.ts';
import { OpenSessions } from '../core/session/open-session.ts';
import { Claims } from '../core/store/claims.ts';
import { BrowserPool } from '../engines/chromium/pool.ts';
import { Pace } from '../engines/fetch/pace.ts';
import { Templates } from '../engines/read/templates.ts';
import { startSessionChecks } from '../engines/session/background-checks.ts';
import { LivingSessions } from '../engines/session/living-sessions.ts';
import { defaultNodeUrl } from '../features/cluster/membership.ts';
import type { MailServer } from '../features/mail/listen.ts';
import { issueMemberLink } from '../features/members/links.ts';
import { HttpProxy } from '../features/network/http-proxy.ts';
import { createApp } from '../server/app.ts';
import type { GatewayParts } from '../server/gateway-parts.ts';
import { agentHandlers } from '../server/handlers/agents.ts';
import { auditHandlers } from '../server/handlers/audit.ts';
import { operationHandlers } from '../server/handlers/operations.ts';
import { siteHandlers } from '../server/handlers/sites.ts';
import { systemHandlers } from '../server/handlers/system.ts';
import { toolHandlers } from '../server/handlers/tools.ts';
import { type Features, startFeatures, type Wiring } from './features.ts';
import { HandlerTable } from './handler-table.ts';
import { lockHome, openInstallation, portOf } from './installation.ts';
import { listen } from './listen.ts';
import { createLog } from './log.ts';
import { writePrivateFile } from './private-file.ts';
import type { Settings } from './settings.ts';
import { startUpkeep } from './upkeep.ts';

export interface Gateway {
  url: string;
  ownerToken: Secret;
  parts: GatewayParts & Features['byName'] & KeyedStore & { sessions: OpenSessions };
  mail: MailServer;
  /** A link that signs the owner in to the console, once. */
  consoleLink(): Promise<string>;
  /** Fails the readiness check, then takes no more calls and lets those under way finish. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

/** The outside world, for a test to replace. No setting reaches these. */
export interface Surroundings
  extends Pick<DialerOptions, 'resolve' | 'connect'>,
    Partial<Pick<GatewayParts, 'ownCommand'>> {
  providers?: ProviderOrigins;
  responseMs?: number;
  log?: Logger;
}

/** Wires the parts together and starts serving. */
export async function startGateway(settings: Settings, surroundings: Surroundings = {}): Promise<Gateway> {
  /** Run last to first. */
  const closers: (() => unknown)[] = [lockHome(settings)];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  const closing: Wiring['closing'] = (part) => {
    closers.push(() => part.close());
    return part;
  };
  const table = new HandlerTable();

  try {
    const { db, keyring, owner, ownerToken } = await openInstallation(settings);
    closers.push(() => db.destroy());
    const { resolve, connect, responseMs, providers = PROVIDER_ORIGINS } = surroundings;
    const log = createLog(settings.logLevel, surroundings.log);
    const proxy = settings.proxy && new HttpProxy(settings.proxy, log);
    if (settings.proxyNotice) log.warn({ detail: settings.proxyNotice }, 'a proxy is not used');
    const dialer = new Dialer({ openings: settings.openings, proxy, resolve, connect });
    const claims = closing(await Claims.open(db, log));
    const stopping = new AbortController();
    const sessions = closing(new OpenSessions(db, keyring, log));
    const port = await portOf(settings, db);
    let publicUrl = settings.publicUrl ?? new URL(`http://127.0.0.1:${port}`);
    const core = createCore(
      { db, claims, stopping: stopping.signal, dialer, log, publicUrl: () => publicUrl },
      keyring,
      sessions,
    );
    if (proxy) core.lease = proxy.masking(core.lease);
    closing(await startUpkeep(core, keyring, sessions, settings.auditKeepMs));

    const { browser: executablePath, maxBrowsers } = settings;
    const browsers = closing(new BrowserPool({ executablePath, maxBrowsers, timeoutMs: responseMs }));
    const http = closing(new HttpClient(dialer, responseMs));
    const living = closing(new LivingSessions(core, browsers, http));
    const outside = {
      providers,
      browsers,
      living,
      http,
      pace: new Pace(dialer),
      templates: new Templates(),
    };
    const features = await startFeatures({ core, keyring, settings, closing, table }, outside);
    closers.push(() => stopping.abort());

    const { toolbox, cluster } = features;
    const parts: GatewayParts = {
      ...toolbox.engines,
      toolbox,
      metricsToken: settings.metricsToken,
      ownCommand: surroundings.ownCommand ?? (() => undefined),
      forwarder: cluster?.forwarder,
    };
    table.serve({ ...systemHandlers, ...siteHandlers, ...agentHandlers, ...toolHandlers, ...auditHandlers }, parts);
    table.serve(operationHandlers, { ...parts, keyring, proxy, proxyNotice: settings.proxyNotice });
    const listener = closing(await listen(createApp(parts, table.handlers), settings.host, port, log));
    publicUrl = settings.publicUrl ?? new URL(listener.url);
    dialer.ownPorts.add(listener.port);
    await cluster?.join(settings.nodeUrl ?? defaultNodeUrl(settings.host, listener));
    if (settings.checkIntervalMs > 0) closing(startSessionChecks(parts, settings.checkIntervalMs));

    const local: LocalGateway = { url: listener.url, token: ownerToken.reveal(), pid: process.pid };
    writePrivateFile(localGatewayFile(settings.home), JSON.stringify(local));
    log.info({ version: VERSION, url: listener.url, pid: process.pid }, 'started');
    return {
      url: listener.url,
      ownerToken,
      parts: { ...features.byName, ...parts, keyring, sessions },
      mail: features.mail,
      consoleLink: async () => (await issueMemberLink(db, publicUrl, owner, owner, 'sign_in')).url,
      async drain() {
        stopping.abort();
        await sleep(settings.drainMs);
        await listener.drain();
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
