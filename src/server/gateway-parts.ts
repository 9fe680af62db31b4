import type { Secret } from '../contract/secret.ts';
import type { Database } from '../core/store/database.ts';
import type { Relay } from '../features/channels/relay.ts';
import type { Conversations } from '../features/chat/conversations.ts';
import type { Forwarder } from '../features/cluster/forward.ts';
import type { Runner } from '../features/runner/runner.ts';
import type { Scheduler } from '../features/schedules/scheduler.ts';
import type { Toolbox } from '../tools/tool.ts';

/** What the handlers work with. `src/main` wires it. */
export interface GatewayParts extends Toolbox {
  db: Database;
  runner: Runner;
  scheduler: Scheduler;
  conversations: Conversations;
  relay: Relay;
  /** Only where there can be other nodes. */
  forwarder: Forwarder | undefined;
  health: { stopping: boolean; metricsToken: Secret | undefined };
}
