import type { Core } from '../core/core.ts';
import type { Keyring } from '../core/keys/keyring.ts';
import { Sealer } from '../core/keys/sealer.ts';
import { passwordsStoredBy } from '../core/sites/logins.ts';
import type { SealedTable } from '../core/store/tables.ts';
import { sign } from '../core/vault/sign.ts';
import type { Engines, SignInHelp } from '../engines/engines.ts';
import type { ConfirmationHelp } from '../engines/session/confirmation-help.ts';
import type { WriteHelp } from '../engines/session/write-parts.ts';
import { backupFeature } from '../features/backup/feature.ts';
import { changesFeature } from '../features/changes/feature.ts';
import { channelsFeature } from '../features/channels/feature.ts';
import { findLinkedChannel, tellMember } from '../features/channels/linked-chats.ts';
import { chatFeature } from '../features/chat/feature.ts';
import { listedInConversation } from '../features/chat/listed-sites.ts';
import { allowedInConversations } from '../features/chat/website-access.ts';
import { type Cluster, clusterFeature } from '../features/cluster/feature.ts';
import { dataPagesFeature } from '../features/data-pages/feature.ts';
import type { Feature, FeatureCore } from '../features/feature.ts';
import { filesFeature } from '../features/files/feature.ts';
import { shelfIn } from '../features/files/of-runs.ts';
import { importsFeature } from '../features/imports/feature.ts';
import { liveViewFeature } from '../features/live-view/feature.ts';
import { hasLiveView } from '../features/live-view/records.ts';
import { findSignInSteps } from '../features/live-view/sign-in-steps.ts';
import { askForTakeover, ensureNobodySignsIn } from '../features/live-view/takeover.ts';
import { mailFeature } from '../features/mail/feature.ts';
import type { MailServer } from '../features/mail/listen.ts';
import { signInMail } from '../features/mail/site-mail.ts';
import { membersFeature } from '../features/members/feature.ts';
import { networkFeature } from '../features/network/feature.ts';
import { oauthFeature } from '../features/oauth/feature.ts';
import { personasFeature } from '../features/personas/feature.ts';
import { proceduresFeature } from '../features/procedures/feature.ts';
import { removalsFeature } from '../features/removals/feature.ts';
import { askWithNumber } from '../features/requests/ask.ts';
import { askToConfirm, judgePage, permitFor } from '../features/requests/confirmation.ts';
import { requestsFeature } from '../features/requests/feature.ts';
import { askToSend } from '../features/requests/hold-write.ts';
import { kindsFor, offerAsRead } from '../features/requests/write-kinds.ts';
import { runnerFeature } from '../features/runner/feature.ts';
import { schedulesFeature } from '../features/schedules/feature.ts';
import { transcriptsFeature } from '../features/transcripts/feature.ts';
import { recordCall } from '../features/transcripts/record-call.ts';
import { webhooksFeature } from '../features/webhooks/feature.ts';
import { showSite } from '../server/handlers/sites.ts';
import { PageCopies } from '../tools/page-copies.ts';
import { Runs } from '../tools/runs/runs.ts';
import type { Toolbox } from '../tools/tool.ts';
import type { HandlerTable } from './handler-table.ts';
import type { Settings } from './settings.ts';

export interface Wiring {
  core: Core;
  keyring: Keyring;
  settings: Settings;
  closing: FeatureCore['closing'];
  table: HandlerTable;
}

export interface Features {
  toolbox: Toolbox;
  mail: MailServer;
  cluster: Cluster | undefined;
  /** For tests that work a feature from inside. */
  byName: Record<string, unknown>;
}

/**
 * Starts the features, each after those that it needs, and between them the engines and the tools, which are given
 * what they need of features as plain functions.
 */
export async function startFeatures(
  { core, keyring, settings, closing, table }: Wiring,
  outside: Omit<Engines, keyof Core | 'help' | 'writes' | 'confirmations' | 'dataPages'>,
): Promise<Features> {
  async function start<Table extends SealedTable, Needs, Parts>(
    feature: Feature<Table, Needs, Parts>,
    needs: NoInfer<Needs>,
  ): Promise<Parts> {
    const own = { ...core, closing, sealer: new Sealer(keyring, core.db, feature.sealed) };
    const parts = await feature.start(own, needs);
    table.serve(feature.handlers, parts);
    table.rules.push(...(feature.dependents?.(own) ?? []));
    return parts;
  }

  const { webhook, smtpHost, smtpPort, inboxDomain, transcriptKeepMs, fileKeepMs, fileSpaceBytes } = settings;
  await start(removalsFeature, undefined);
  await start(networkFeature, { openings: settings.openings });
  await start(webhooksFeature, { webhook });
  await start(membersFeature, { addDataKey: (db, id) => keyring.addDataKey(db, id) });
  await start(oauthFeature, undefined);
  await start(backupFeature, { wrapKey: (...wrapping) => keyring.wrapKey(...wrapping) });
  const { transcripts } = await start(transcriptsFeature, { transcriptKeepMs });
  const files = await start(filesFeature, { fileKeepMs, fileSpaceBytes });
  const mail = await start(mailFeature, { transcripts, smtpHost, smtpPort, inboxDomain });
  const requests = await start(requestsFeature, { isHeld: hasLiveView, listedIn: listedInConversation });

  const help: SignInHelp = {
    mailFor: (...signIn) => signInMail(mail, ...signIn),
    stepsFor: (...shown) => findSignInSteps(liveViews, ...shown),
    ensureNobodySignsIn: (...account) => ensureNobodySignsIn(requests, ...account),
    askForTakeover: (...stopped) => askForTakeover(liveViews, ...stopped),
  };
  const writes: WriteHelp = {
    kindsFor: (lease) => kindsFor(core.db, lease),
    offerAsRead: (...stopped) => offerAsRead(requests, ...stopped),
    askToSend: (...held) => askToSend(requests, ...held),
  };
  const confirmations: ConfirmationHelp = {
    permitFor: (...wanted) => permitFor(requests, ...wanted),
    ask: (...wanted) => askToConfirm(requests, ...wanted),
    judgePage: (...wanted) => judgePage(requests, ...wanted),
  };
  const dataPages = await start(dataPagesFeature, undefined);
  const engines: Engines = { ...core, ...outside, help, writes, confirmations, dataPages };
  const procedures = await start(proceduresFeature, undefined);
  const liveViews = await start(liveViewFeature, { ...engines, requests, procedures, showSite });
  await start(importsFeature, { ...engines, showSite });

  const { visits } = await start(personasFeature, { inboxes: mail.inboxes });
  const toolbox: Toolbox = {
    procedures: procedures.shelf,
    engines,
    runs: closing(new Runs(engines, settings, shelfIn(files))),
    pages: new PageCopies(),
    lastReads: await start(changesFeature, undefined),
    record: (...call) => recordCall(transcripts, ...call),
    inboxOf: (run) => mail.inboxes.of(run),
    askPerson: (...wanted) => askWithNumber(requests, ...wanted),
  };
  const runner = await start(runnerFeature, {
    toolbox,
    transcripts,
    files,
    visits,
    alsoListed: allowedInConversations,
    transcriptKeepMs,
    passwordsOf: (id) => passwordsStoredBy(core.db, keyring, id),
  });
  const chat = await start(chatFeature, { runner });
  const channels = await start(channelsFeature, { conversations: chat.conversations, fetch: runner.fetch });
  const schedules = await start(schedulesFeature, {
    runner: runner.runner,
    http: engines.http,
    chats: {
      find: (...named) => findLinkedChannel(core.db, ...named),
      send: (...told) => tellMember(channels, ...told),
    },
  });
  const key = core.nodeId === null ? undefined : await keyring.auditKey();
  const cluster =
    key &&
    (await start(clusterFeature, {
      runs: toolbox.runs,
      pace: engines.pace,
      homes: engines.living.homes,
      sign: (values) => sign(key, 'forward', values),
    }));
  return {
    toolbox,
    mail: mail.server,
    cluster,
    byName: { rules: table.rules, transcripts, live: liveViews.live, runner, chat, schedules },
  };
}
