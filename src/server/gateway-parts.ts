import type { Secret } from '../contract/secret.ts';
import type { Conversations } from '../runner/conversations/conversations.ts';
import type { Runner } from '../runner/runner.ts';
import type { Scheduler } from '../runner/scheduler.ts';
import type { Database } from '../store/database.ts';
import type { Toolbox } from '../tools/tool.ts';
import type { Relay } from './channels/relay.ts';
import type { Forwarder } from './nodes/forward.ts';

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
