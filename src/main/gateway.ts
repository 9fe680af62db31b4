import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type LocalGateway, localGatewayFile } from '../client/local-gateway.ts';
import type { Secret } from '../contract/secret.ts';
import { VERSION } from '../contract/version.ts';
import type { Access } from '../core/core.ts';
import { Dialer, type DialerOptions } from '../core/net/dialer.ts';
import { HttpClient } from '../core/net/http.ts';
import { PROVIDER_ORIGINS, type ProviderOrigins } from '../core/policy/password.ts';
import { SessionSlots } from '../core/session/open-session.ts';
import type { Database } from '../core/store/database.ts';
import { localQueue, type Queue } from '../core/store/queue.ts';
import { Signals } from '../core/store/signals.ts';
import { BrowserPool } from '../engines/chromium/pool.ts';
import { Pace } from '../engines/fetch/pace.ts';
import { startSessionChecks } from '../engines/session/background-checks.ts';
import { Relay } from '../features/channels/relay.ts';
import { Conversations } from '../features/chat/conversations.ts';
import { Forwarder } from '../features/cluster/forward.ts';
import { Membership } from '../features/cluster/membership.ts';
import { LiveViews } from '../features/live-view/live-views.ts';
import { Inboxes } from '../features/mail/inboxes.ts';
import { type MailServer, startMailServer } from '../features/mail/listen.ts';
import { Runner } from '../features/runner/runner.ts';
import { Scheduler } from '../features/schedules/scheduler.ts';
import { Transcripts } from '../features/transcripts/transcripts.ts';
import { notifyOperator } from '../features/webhooks/feature.ts';
import { createApp } from '../server/app.ts';
import type { GatewayParts } from '../server/gateway-parts.ts';
import { PageCopies } from '../tools/page-copies.ts';
import { Runs } from '../tools/runs/runs.ts';
import type { Toolbox } from '../tools/tool.ts';
import { type Installation, openInstallation } from './installation.ts';
import { listen } from './listen.ts';
import { createLog } from './log.ts';
import { writePrivateFile } from './private-file.ts';
import type { Settings } from './settings.ts';
import { startUpkeep } from './upkeep.ts';

export interface Gateway {
  url: string;
  ownerToken: Secret;
  parts: GatewayParts;
  mail: MailServer;
  /** Fails the readiness check, then takes no more calls and lets those under way finish. */
  drain(): Promise<void>;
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
    const closing = <Part extends { close(): unknown }>(part: Part): Part => {
      closers.push(() => part.close());
      return part;
    };
    let publicUrl = settings.publicUrl ?? new URL(`http://127.0.0.1:${settings.port}`);
    const access = await createAccess(settings, installation, surroundings, () => publicUrl);
    const { nodeId, queue, keyring } = access;
    closing(queue);
    const membership = nodeId === null ? undefined : closing(await Membership.join(access, nodeId));
    closing(await startUpkeep(access));
    for (const part of [access.http, access.browsers, access.live]) closing(part);
    if (settings.webhook) closers.push(notifyOperator(access, settings.webhook));
    const toolbox: Toolbox = {
      access,
      pages: new PageCopies(),
      transcripts: closing(new Transcripts(access, settings)),
      inboxes: closing(new Inboxes(access, settings)),
      runs: closing(new Runs(access, settings)),
    };
    const runner = closing(await Runner.start(toolbox));
    const health = { stopping: false, metricsToken: settings.metricsToken };
    const conversations = closing(new Conversations(runner.shop));
    const parts: GatewayParts = {
      ...toolbox,
      db,
      runner,
      health,
      forwarder: nodeId === null ? undefined : new Forwarder(nodeId, await keyring.auditKey()),
      conversations,
      relay: closing(new Relay(runner.shop, conversations)),
      scheduler: closing(await Scheduler.start(toolbox, runner)),
    };
    closers.push(() => queue.drain());

    const listener = closing(await listen(createApp(parts), settings.host, settings.port));
    publicUrl = settings.publicUrl ?? new URL(listener.url);
    access.dialer.ownPorts.add(listener.port);
    const mail = closing(await startMailServer(settings, parts));
    if (mail.port) access.dialer.ownPorts.add(mail.port);
    await membership?.announce(settings, listener);
    if (settings.checkIntervalMs > 0) closing(await startSessionChecks(access, settings.checkIntervalMs));

    const local: LocalGateway = { url: listener.url, token: ownerToken.reveal(), pid: process.pid };
    writePrivateFile(localGatewayFile(settings.home), JSON.stringify(local));
    access.log.info({ version: VERSION, url: listener.url, pid: process.pid }, 'started');
    const drain = async (): Promise<void> => {
      health.stopping = true;
      await Promise.all([queue.drain(), sleep(settings.drainMs)]);
      await listener.drain();
    };
    return { url: listener.url, ownerToken, parts, mail, drain, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function createAccess(
  settings: Settings,
  { db, keyring }: Installation,
  surroundings: Surroundings,
  publicUrl: () => URL,
): Promise<Access> {
  const { resolve, connect, responseMs, providers = PROVIDER_ORIGINS } = surroundings;
  const log = createLog(settings.logLevel, surroundings.log);
  const dialer = new Dialer({ openings: settings.openings, resolve, connect });
  return {
    db,
    // Short, since every cursor carries it.
    nodeId: settings.databaseUrl ? randomBytes(4).toString('hex') : null,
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
    signals: new Signals(),
    queue: await openQueue(settings, db, (error) => log.error({ err: error }, 'job failed')),
    live: new LiveViews(),
    log,
    publicUrl,
  };
}

async function openQueue({ databaseUrl }: Settings, db: Database, onFailure: (error: unknown) => void): Promise<Queue> {
  if (!databaseUrl) return localQueue(onFailure);
  return (await import('../features/cluster/shared-queue.ts')).sharedQueue(db, databaseUrl, onFailure);
}
